#include <algorithm>
#include <set>
#include <tuple>

#include "trace_reading/written_trace.hpp"

namespace trace_reading {
namespace {

using Faults = std::vector<std::string>;

void check_top_level(const WrittenTrace& trace, Faults& faults) {
  for (const char* key : {"schemaVersion", "displayTimeUnit", "baseTimeNanoseconds", "traceName"}) {
    if (!trace.facts.contains(key)) faults.push_back(std::string("no ") + key);
  }
  const std::string spelling = "\"rank\": " + trace.facts.at("distributedInfo.rank");
  if (trace.text.compare(trace.text.find("\"rank\":"), spelling.size(), spelling) != 0) {
    faults.emplace_back("the first rank is not spelled with a space");
  }
  std::string labels;
  for (const Event& event : trace.events) {
    if (event.is_step()) labels += (labels.empty() ? "" : ",") + event.name.substr(event.name.find('#') + 1);
  }
  const auto steps = trace.facts.find("profsim.steps");
  if (labels != (steps == trace.facts.end() ? "" : steps->second))
    faults.emplace_back("steps differ from labels");
}

void check_nesting(const WrittenTrace& trace, Faults& faults) {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t, std::string>> spans;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> named_tracks;
  for (const Event& event : trace.events) {
    if (event.phase == "X")
      spans.emplace_back(event.pid, event.tid, event.start_ns, -event.end_ns, event.name);
    if (event.phase == "X" && event.category.empty()) faults.push_back(event.name + " has no category");
    if (event.name == "thread_name") named_tracks[{event.pid, event.tid}] = event.arguments.at("name");
  }
  for (const Event& event : trace.events) {
    if (!event.on_gpu()) continue;
    const std::string stream = "stream " + event.arguments.at("stream");
    const std::string& track = named_tracks[{event.number("device"), event.tid}];
    const bool on_own_track = event.tid == event.number("stream") && track == stream;
    if (event.pid != event.number("device") || !(on_own_track || track.starts_with(stream + ", ")))
      faults.push_back(event.name + " is not on a track of its stream");
  }
  std::sort(spans.begin(), spans.end());
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<std::int64_t>> open_ends;
  for (const auto& [pid, tid, start_ns, negated_end_ns, name] : spans) {
    if (!named_tracks.contains({pid, tid})) faults.push_back(name + " is on a track with no name");
    auto& ends = open_ends[{pid, tid}];
    while (!ends.empty() && ends.back() <= start_ns) ends.pop_back();
    if (!ends.empty() && ends.back() < -negated_end_ns) faults.push_back(name + " overlaps another span");
    ends.push_back(-negated_end_ns);
  }
}

void check_flows(const WrittenTrace& trace, Faults& faults) {
  using Place = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t>;  // id, pid, tid, time
  std::multiset<Place> calls, work, starts, finishes;
  std::set<std::int64_t> started_ids, finished_ids;
  for (const Event& event : trace.events) {
    const bool spans = event.on_gpu() || event.is_call();
    const Place place{spans ? event.number("correlation") : event.id, event.pid, event.tid, event.start_ns};
    if (spans) (event.on_gpu() ? work : calls).insert(place);
    if (event.phase != "s" && event.phase != "f") continue;
    if (event.category != "ac2g" || event.name != "ac2g") faults.emplace_back("a flow is not called ac2g");
    if (event.phase == "f" && event.binding != "e") faults.emplace_back("a flow's end is not bound");
    (event.phase == "s" ? starts : finishes).insert(place);
    (event.phase == "s" ? started_ids : finished_ids).insert(event.id);
  }
  if (started_ids != finished_ids || starts.size() != started_ids.size())
    faults.emplace_back("flows do not pair up");
  for (const Place& start : starts) {
    if (!calls.contains(start)) faults.emplace_back("a flow does not start at its launch");
  }
  if (work != finishes) faults.emplace_back("flows do not end at each piece of work");
}

}  // namespace

std::vector<std::string> format_faults(const WrittenTrace& trace) {
  Faults faults;
  check_top_level(trace, faults);
  check_nesting(trace, faults);
  check_flows(trace, faults);
  return faults;
}

}  // namespace trace_reading
