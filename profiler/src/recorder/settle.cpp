#include "recorder/settle.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "recorder/link_work.hpp"
#include "recorder/sort_by.hpp"
#include "recorder/stream_lanes.hpp"

namespace profsim::recorder {
namespace {

// On the steps' own thread, a range that outlasts its step goes on as another span in each later one.
void number_and_continue_ranges(Recording& recording) {
  auto& ranges = recording.ranges;
  const auto& steps = recording.steps;
  std::erase_if(ranges, [&](const RangeSpan& range) { return !recording.in_host_time(range.start_ns); });
  for (std::size_t index = 0, count = ranges.size(); index < count; ++index) {
    ranges[index].external_id = static_cast<std::uint32_t>(steps.size() + index + 1);
    RangeSpan rest = ranges[index];
    if (rest.thread != recording.step_thread) continue;
    for (std::uint32_t next = recording.step_index_at(rest.start_ns) + 1;
         next < steps.size() && steps[next].start_ns < rest.end_ns; ++next) {
      rest.start_ns = steps[next].start_ns;
      if (recording.memory.grow_into_reserve(MemoryLease::cost<RangeSpan>)) {
        ranges.push_back(rest);
      } else {
        ++recording.dropped_count;
      }
    }
  }
}

// The latest that a span may end without crossing a step's edge or the recording's.
std::uint64_t latest_end_ns(const Recording& recording, std::uint32_t thread, std::uint64_t start_ns,
                            std::uint32_t step_index) {
  const auto& steps = recording.steps;
  if (thread != recording.step_thread) return recording.host_end_ns;
  if (step_index != no_step && start_ns < steps[step_index].end_ns) return steps[step_index].end_ns;
  const std::uint32_t next = step_index + 1;
  return next < steps.size() ? steps[next].start_ns : recording.host_end_ns;
}

// Sweeps each thread's ranges and calls in time order, and cuts any that outlasts what it began in.
void nest_spans(Recording& recording) {
  const auto outermost_first = [](const auto& span) {
    return std::tuple(span.thread, span.start_ns, ~span.end_ns, span.external_id);
  };
  sort_by(recording.ranges, outermost_first);
  sort_by(recording.calls, outermost_first);

  struct Open {
    std::uint32_t thread, external_id;
    std::uint64_t end_ns;
  };
  std::vector<Open> stack;
  const auto place = [&](auto& span) {
    while (!stack.empty() && (stack.back().thread != span.thread || stack.back().end_ns <= span.start_ns)) {
      stack.pop_back();
    }
    const std::uint32_t step_index = recording.step_index_at(span.start_ns);
    const std::uint64_t limit_ns = stack.empty()
                                       ? latest_end_ns(recording, span.thread, span.start_ns, step_index)
                                       : stack.back().end_ns;
    if (span.external_id == 0) {
      span.external_id = stack.empty() ? external_id_of_step(step_index) : stack.back().external_id;
    }
    const bool cut = span.end_ns > limit_ns;
    if (cut) span.end_ns = limit_ns;
    stack.push_back({span.thread, span.external_id, span.end_ns});
    return cut;
  };

  auto range = recording.ranges.begin();
  for (ApiCall& call : recording.calls) {
    if (!recording.in_host_time(call.start_ns)) continue;
    for (; range != recording.ranges.end() && outermost_first(*range) <= outermost_first(call); ++range) {
      range->cut = place(*range);
    }
    place(call);
  }
  for (; range != recording.ranges.end(); ++range) range->cut = place(*range);
}

}  // namespace

void settle(Recording& recording, std::size_t step_count) {
  if (step_count < recording.steps.size()) {
    recording.host_end_ns = step_count > 0 ? recording.steps[step_count - 1].end_ns : recording.start_ns;
    recording.steps.resize(step_count);
  }
  number_and_continue_ranges(recording);
  nest_spans(recording);
  link_work(recording);

  sort_by(recording.work, [](const GpuWork& work) {
    return std::tuple(work.start_ns, work.correlation, work.stream, work.end_ns);
  });
  assign_lanes(recording.work);
}

}  // namespace profsim::recorder
