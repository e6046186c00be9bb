#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "document/values.hpp"
#include "scenario/key.hpp"
#include "scenario/values.hpp"

// What a key's type decides: how a value is read, written, described, drawn, weighed and made simpler.
namespace profsim {

template <class Value>
struct Codec;

/// For a type, or a part of one, that the fuzzer leaves alone.
template <class Value>
struct PlainCodec {
  static Value draw(Drawing& /*drawing*/, const Fuzz& /*fuzz*/) { return {}; }
  static std::int64_t weight(const Value& /*value*/) { return 0; }
  static std::vector<Value> simpler(const Value& /*value*/) { return {}; }
  static void list_numbers(Value& /*value*/, std::int64_t /*least*/, std::vector<NumberSlot>& /*slots*/) {}
};

/// The list with each stretch of its items left out, the longest first.
template <class Item>
std::vector<std::vector<Item>> shorter_lists(const std::vector<Item>& list, std::ptrdiff_t least_length) {
  std::vector<std::vector<Item>> lists;
  for (std::ptrdiff_t cut = std::ssize(list) - least_length; cut > 0; --cut) {
    for (std::ptrdiff_t first = 0; first + cut <= std::ssize(list); ++first) {
      std::vector<Item>& shorter = lists.emplace_back(list);
      shorter.erase(shorter.begin() + first, shorter.begin() + first + cut);
    }
  }
  return lists;
}

std::string choice_schema(Words choices);

template <>
struct Codec<std::int64_t> : PlainCodec<std::int64_t> {
  static std::int64_t read(const Node& node, std::int64_t least) { return as_integer(node, least); }
  static Node write(std::int64_t value) { return Node::number(value); }
  static std::string schema(std::int64_t least);
  static std::int64_t draw(Drawing& drawing, const Fuzz& fuzz) {
    return drawing.between(fuzz.least, fuzz.most + fuzz.per_size * drawing.size());
  }
  static std::int64_t weight(std::int64_t value) { return std::abs(value); }
  static void list_numbers(std::int64_t& value, std::int64_t least, std::vector<NumberSlot>& slots) {
    slots.push_back({&value, least});
  }
};

template <>
struct Codec<bool> : PlainCodec<bool> {
  static bool read(const Node& node, std::int64_t /*least*/) { return as_boolean(node); }
  static Node write(bool value) { return Node::boolean(value); }
  static std::string schema(std::int64_t /*least*/) { return "{type: boolean}"; }
  static bool draw(Drawing& /*drawing*/, const Fuzz& /*fuzz*/) { return true; }
};

template <>
struct Codec<std::string> : PlainCodec<std::string> {
  static std::string read(const Node& node, std::int64_t /*least*/) { return as_text(node); }
  static Node write(const std::string& value) { return Node::string(value); }
  static std::string schema(std::int64_t /*least*/) { return "{type: string}"; }
  static std::string draw(Drawing& /*drawing*/, const Fuzz& /*fuzz*/) { return "traces"; }
};

template <class Choice>
requires requires { spellings(Choice{}); }
struct Codec<Choice> : PlainCodec<Choice> {
  static Choice read(const Node& node, std::int64_t /*least*/) { return as<Choice>(node); }
  static Node write(Choice value) { return name_node(value); }
  static std::string schema(std::int64_t /*least*/) { return choice_schema(spellings_of<Choice>); }
  static Choice draw(Drawing& drawing, const Fuzz& /*fuzz*/) { return drawing.pick(all_of<Choice>); }
  static std::int64_t weight(Choice value) { return static_cast<std::int64_t>(value); }
};

template <class Value>
struct Codec<std::optional<Value>> {
  static std::optional<Value> read(const Node& node, std::int64_t least) {
    return Codec<Value>::read(node, least);
  }
  static Node write(const std::optional<Value>& value) {
    return value ? Codec<Value>::write(*value) : Node();
  }
  static std::string schema(std::int64_t least) { return Codec<Value>::schema(least); }
  static std::optional<Value> draw(Drawing& drawing, const Fuzz& fuzz) {
    return Codec<Value>::draw(drawing, fuzz);
  }
  static std::int64_t weight(const std::optional<Value>& value) {
    return value ? Codec<Value>::weight(*value) : 0;
  }
  static std::vector<Value> simpler(const std::optional<Value>& value) {
    return value ? Codec<Value>::simpler(*value) : std::vector<Value>{};
  }
  static void list_numbers(std::optional<Value>& value, std::int64_t least, std::vector<NumberSlot>& slots) {
    if (value) Codec<Value>::list_numbers(*value, least, slots);
  }
};

/// The fuzzer's range is that of the list's length. One value stands for a list of it.
template <class Item>
struct Codec<std::vector<Item>> : PlainCodec<std::vector<Item>> {
  static std::vector<Item> read(const Node& node, std::int64_t least) {
    std::vector<Item> list;
    for (const Node& item : as_items(node)) list.push_back(Codec<Item>::read(item, least));
    return list;
  }
  static Node write(const std::vector<Item>& list) { return list_of(list, Codec<Item>::write); }
  static std::string schema(std::int64_t least) {
    const std::string item = Codec<Item>::schema(least);
    return "{type: array, items: " + item + "}";
  }
  static std::vector<Item> draw(Drawing& drawing, const Fuzz& fuzz) {
    std::vector<Item> list(static_cast<std::size_t>(Codec<std::int64_t>::draw(drawing, fuzz)));
    for (Item& item : list) item = Codec<Item>::draw(drawing, fuzz);
    return list;
  }
  static std::int64_t weight(const std::vector<Item>& list) {
    std::int64_t total = 0;
    for (const Item& item : list) total += 1 + Codec<Item>::weight(item);
    return total;
  }
  static std::vector<std::vector<Item>> simpler(const std::vector<Item>& list) {
    return shorter_lists(list, 1);
  }
};

template <>
struct Codec<Version> : PlainCodec<Version> {
  static Version read(const Node& node, std::int64_t least);
  static Node write(const Version& value) { return Node::string(value.text()); }
  static std::string schema(std::int64_t /*least*/) { return "{title: version, type: [string, number]}"; }
};

/// The fuzzer picks it from the job's length.
template <>
struct Codec<BatchId> : PlainCodec<BatchId> {
  static BatchId read(const Node& node, std::int64_t least);
  static Node write(const BatchId& value) { return Node::string(value.text()); }
  static std::string schema(std::int64_t least);
  static BatchId draw(Drawing& drawing, const Fuzz& fuzz);
  static std::int64_t weight(const BatchId& value) { return value.index + static_cast<int>(value.phase); }
  static void list_numbers(BatchId& value, std::int64_t /*least*/, std::vector<NumberSlot>& slots) {
    slots.push_back({&value.index, 0});
  }
};

/// A count of batches, or a share of them.
template <>
struct Codec<Number> : PlainCodec<Number> {
  static Number read(const Node& node, std::int64_t /*least*/) { return as_number(node); }
  static Node write(const Number& value) { return to_node(value); }
  static std::string schema(std::int64_t /*least*/) { return "{type: number}"; }
  static Number draw(Drawing& drawing, const Fuzz& fuzz);
  static std::int64_t weight(const Number& value);
  static void list_numbers(Number& value, std::int64_t least, std::vector<NumberSlot>& slots);
};

template <>
struct Codec<Loaders> {
  static Loaders read(const Node& node, std::int64_t least);
  static Node write(const Loaders& value);
  static std::string schema(std::int64_t least);
  static Loaders draw(Drawing& drawing, const Fuzz& fuzz) {
    return Loaders::of(Codec<std::int64_t>::draw(drawing, fuzz));
  }
  static std::int64_t weight(const Loaders& value);
  static std::vector<Loaders> simpler(const Loaders& value);
  static void list_numbers(Loaders& value, std::int64_t least, std::vector<NumberSlot>& slots);
};

template <>
struct Codec<ScheduleSpec> {
  static ScheduleSpec read(const Node& node, std::int64_t least);
  static Node write(const ScheduleSpec& value) { return schedule_node(value); }
  static std::string schema(std::int64_t least);
  static ScheduleSpec draw(Drawing& drawing, const Fuzz& fuzz);
  static std::int64_t weight(const ScheduleSpec& value);
  static std::vector<ScheduleSpec> simpler(const ScheduleSpec& value);
  static void list_numbers(ScheduleSpec& value, std::int64_t least, std::vector<NumberSlot>& slots);
};

}  // namespace profsim
