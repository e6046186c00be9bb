// Perfetto's trace processor, as its web page's worker runs it. Field numbers are those of trace_processor.proto.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const Method = { append: 1, finalize: 2, query: 3, reset: 11 };

function varint(number) {
  return number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))];
}
const numberField = (field, number) => Buffer.from([...varint(field * 8), ...varint(number)]);
const bytesField = (field, bytes) => Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);

// The values at a path of field numbers in a message.
function fieldsAt(message, wanted, ...deeper) {
  const found = [];
  let offset = 0;
  const readVarint = () => {
    const byte = message[offset++];
    return byte < 128 ? byte : byte - 128 + 128 * readVarint();
  };
  while (offset < message.length) {
    const tag = readVarint();
    const number = readVarint();
    if (tag % 8 === 0) continue;
    if (tag >> 3 === wanted) found.push(message.subarray(offset, offset + number));
    offset += number;
  }
  return deeper.length === 0 ? found : found.flatMap((inner) => fieldsAt(inner, ...deeper));
}

function pretendToBeAWorker(folder) {
  globalThis.self = globalThis;
  globalThis.location = { href: "" };
  globalThis.importScripts = () => {};
  globalThis.fetch = undefined;
  globalThis.XMLHttpRequest = class {
    open(_method, name) {
      this.response = new Uint8Array(fs.readFileSync(path.join(folder, name))).buffer;
    }
    send() {
      this.status = 200;
      this.onload?.();
    }
  };
  console.warn = () => {};
}

// `folder` holds engine_bundle.js and trace_processor.wasm.
async function startPerfetto(folder) {
  pretendToBeAWorker(folder);
  vm.runInThisContext(fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"));
  // The engine says nothing when it is ready, but Node runs out of work.
  await new Promise((resolve) => process.once("beforeExit", resolve));
  let replies = [];
  let sequence = 0;
  const port = { postMessage: (bytes) => replies.push(Buffer.from(bytes)) };
  globalThis.onmessage({ data: port });

  function call(method, ...fields) {
    replies = [];
    const request = Buffer.concat([numberField(1, sequence++), numberField(2, method), ...fields]);
    port.onmessage({ data: new Uint8Array(bytesField(1, request)) });
    return Buffer.concat(replies);
  }
  function checked(reply, resultField) {
    const [error] = fieldsAt(reply, 1, resultField, 2);
    if (error?.length) throw new Error(`Perfetto: ${error}`);
    return reply;
  }
  return {
    load(bytes) {
      call(Method.reset, bytesField(107, Buffer.alloc(0)));
      checked(call(Method.append, bytesField(101, bytes)), 201);
      call(Method.finalize);
    },
    // For a query with one column of text.
    query(sql) {
      const reply = checked(call(Method.query, bytesField(103, bytesField(1, Buffer.from(sql)))), 203);
      return fieldsAt(reply, 1, 203, 3, 5).flatMap((cells) => cells.toString().split("\0").slice(0, -1));
    },
  };
}

module.exports = { startPerfetto };
