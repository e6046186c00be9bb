#include "trace_reading/written_trace.hpp"

#include <rapidjson/reader.h>

#include <algorithm>
#include <stdexcept>

namespace trace_reading {
namespace {

std::int64_t nanoseconds(std::string microseconds) {
  if (microseconds.size() < 5 || microseconds[microseconds.size() - 4] != '.') {
    throw std::runtime_error("a time lacks its three decimals: " + microseconds);
  }
  return std::stoll(microseconds.erase(microseconds.size() - 4, 1));
}

void append_value(std::map<std::string, std::string>& values, const std::string& key,
                  const std::string& value) {
  const auto [place, fresh] = values.emplace(key, value);
  if (!fresh) place->second += "," + value;
}

// Numbers arrive as their text, so times are exact.
struct TraceHandler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TraceHandler> {
  bool StartObject() {
    if (keys.size() == 1 && keys[0] == "traceEvents") trace.events.emplace_back();
    keys.emplace_back();
    return true;
  }
  bool EndObject(unsigned /*count*/) {
    keys.pop_back();
    return true;
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    keys.back().assign(text, size);
    return true;
  }
  bool Bool(bool value) { return take(value ? "true" : "false"); }
  bool String(const char* text, unsigned size, bool /*copy*/) { return take({text, size}); }

  bool take(const std::string& value) {
    const std::string& key = keys.back();
    if (keys[0] != "traceEvents") {
      append_value(trace.facts, keys.size() > 1 ? keys[0] + "." + key : key, value);
      return true;
    }
    Event& event = trace.events.back();
    if (keys.size() > 2) {
      append_value(event.arguments, key, value);
      return true;
    }
    if (key == "ph") event.phase = value;
    if (key == "cat") event.category = value;
    if (key == "name") event.name = value;
    if (key == "bp") event.binding = value;
    if (key == "pid") event.pid = std::stoll(value);
    if (key == "tid") event.tid = std::stoll(value);
    if (key == "id") event.id = std::stoll(value);
    if (key == "ts") event.start_ns = nanoseconds(value);
    if (key == "ts" || key == "dur") event.end_ns += nanoseconds(value);
    return true;
  }

  WrittenTrace trace;
  std::vector<std::string> keys;
};

}  // namespace

WrittenTrace parse_trace(std::string text) {
  TraceHandler handler;
  rapidjson::StringStream stream(text.c_str());
  constexpr unsigned flags = rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNumbersAsStringsFlag;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, handler);
  if (result.IsError()) throw std::runtime_error("not JSON at byte " + std::to_string(result.Offset()));
  handler.trace.text = std::move(text);
  return std::move(handler.trace);
}

std::vector<Event> WrittenTrace::of(const std::string& category) const {
  std::vector<Event> found;
  for (const Event& event : events) {
    if (event.category == category) found.push_back(event);
  }
  return found;
}

const Event& WrittenTrace::named(const std::string& name) const {
  for (const Event& event : events) {
    if (event.name == name) return event;
  }
  throw std::runtime_error("no event is named " + name);
}

std::vector<std::string> WrittenTrace::kernels() const {
  std::vector<std::string> found;
  for (const Event& kernel : of("kernel")) found.push_back(kernel.name + "@" + kernel.arguments.at("step"));
  std::sort(found.begin(), found.end());
  return found;
}

std::string WrittenTrace::owner_of(const Event& event) const {
  for (const Event& owner : events) {
    if (owner.category == "user_annotation" && owner.number("External id") == event.number("External id")) {
      return owner.name;
    }
  }
  return "";
}

std::string WrittenTrace::window() const {
  return facts.at("profsim.phase") + " " + facts.at("profsim.steps") +
         (facts.at("profsim.partial") == "true" ? " partial" : "");
}

}  // namespace trace_reading
