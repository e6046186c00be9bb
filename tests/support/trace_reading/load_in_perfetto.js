// Loads every trace under the folders into Perfetto's own trace processor, which must keep each span with its
// start and its depth, link each flow, and report no error.
// Usage: node load_in_perfetto.js ENGINE_FOLDER TRACE_FOLDER...
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const zlib = require("node:zlib");
const { startPerfetto } = require("./perfetto.js");

function tracesUnder(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name);
    if (entry.isDirectory()) return tracesUnder(name);
    return /\.pt\.trace\.json(\.gz)?$/.test(name) ? [name] : [];
  });
}

// Times are read as text, since a double cannot hold them to the nanosecond.
function eventsOf(file) {
  const bytes = fs.readFileSync(file);
  const text = (file.endsWith(".gz") ? zlib.gunzipSync(bytes) : bytes).toString();
  return JSON.parse(text.replace(/"(ts|dur)":(\d+)\.(\d{3})/g, '"$1":"$2$3"')).traceEvents;
}

const placeOf = (event) => `${event.pid} ${event.tid} ${BigInt(event.ts)}`;

// Each span's place, with how many spans of its track enclose it.
function expectedSlices(events) {
  const spans = events
    .filter((event) => event.ph === "X")
    .map((event) => ({ event, start: BigInt(event.ts), end: BigInt(event.ts) + BigInt(event.dur) }))
    .sort((left, right) => Number(left.start - right.start) || Number(right.end - left.end));
  const openEnds = new Map();
  return spans.map(({ event, start, end }) => {
    const track = `${event.pid} ${event.tid}`;
    const ends = (openEnds.get(track) ?? []).filter((openEnd) => openEnd > start);
    openEnds.set(track, [...ends, end]);
    return `${placeOf(event)} ${event.cat} at depth ${ends.length}`;
  });
}

function expectedFlows(events) {
  const starts = new Map(events.filter((event) => event.ph === "s").map((event) => [event.id, event]));
  return events.filter((event) => event.ph === "f").map((end) => `${placeOf(starts.get(end.id))} -> ${placeOf(end)}`);
}

function check(perfetto, file) {
  const events = eventsOf(file);
  perfetto.load(fs.readFileSync(file));
  perfetto.query(`create perfetto table placed as
    select slice.id, category, depth, printf('%d %d %d', pid, tid, ts) as place
    from slice join thread_track on track_id = thread_track.id join thread using (utid) join process using (upid)`);
  const errors = perfetto.query("select name || ' ' || value from stats where severity != 'info' and value > 0");
  const slices = perfetto.query("select printf('%s %s at depth %d', place, category, depth) from placed");
  const flows = perfetto.query(`select launch.place || ' -> ' || work.place
    from flow join placed launch on slice_out = launch.id join placed work on slice_in = work.id`);
  assert.deepEqual(errors, [], `${file}: ${errors}`);
  for (const [found, expected] of [[slices, expectedSlices(events)], [flows, expectedFlows(events)]]) {
    const kept = new Set(found);
    const lost = expected.filter((line) => !kept.has(line));
    assert(lost.length === 0, `${file}: Perfetto lacks ${lost.length} of ${expected.length}, such as ${lost[0]}`);
    assert.equal(found.length, expected.length, file);
  }
  return [slices.length, flows.length];
}

async function main(engineFolder, ...folders) {
  const files = folders.flatMap(tracesUnder);
  assert(files.length > 0, "no trace was found");
  const perfetto = await startPerfetto(engineFolder);
  let [sliceCount, flowCount] = [0, 0];
  for (const file of files) {
    try {
      const [slices, flows] = check(perfetto, file);
      sliceCount += slices;
      flowCount += flows;
    } catch (error) {
      console.error(error.message);
      process.exitCode = 1;
    }
  }
  console.log(`Perfetto kept ${sliceCount} slices and ${flowCount} flows of ${files.length} traces`);
}

main(...process.argv.slice(2));
