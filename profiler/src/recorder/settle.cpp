#include "recorder/settle.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace profsim::recorder {
namespace {

// Records mostly arrive in order.
template <class Records, class Key>
void sort_by(Records& records, Key key) {
  const auto before = [&](const auto& left, const auto& right) { return key(left) < key(right); };
  if (!std::is_sorted(records.begin(), records.end(), before))
    std::sort(records.begin(), records.end(), before);
}

// Finds the first record with an id, in records sorted by it.
template <class Record>
class CorrelationIndex {
 public:
  explicit CorrelationIndex(std::deque<Record>& sorted) : sorted_(sorted), last_(sorted.begin()) {}

  Record* find(std::uint32_t correlation) {
    const auto is_before = [&](const Record& record) { return record.correlation < correlation; };
    // Work mostly comes in the order of its launches, so the record is just after the last one found.
    const auto near_end = last_ + std::min<std::ptrdiff_t>(16, sorted_.end() - last_);
    const bool is_near = last_ != near_end && is_before(*last_) && !is_before(near_end[-1]);
    last_ = is_near ? std::find_if_not(last_, near_end, is_before)
                    : std::partition_point(sorted_.begin(), sorted_.end(), is_before);
    return last_ != sorted_.end() && last_->correlation == correlation ? &*last_ : nullptr;
  }

 private:
  std::deque<Record>& sorted_;
  typename std::deque<Record>::iterator last_;
};

bool in_host_time(const Recording& recording, std::uint64_t time_ns) {
  return time_ns >= recording.start_ns && time_ns < recording.host_end_ns;
}

// On the steps' own thread, a range that outlasts its step goes on as another span in each later one.
void number_and_continue_ranges(Recording& recording) {
  auto& ranges = recording.ranges;
  const auto& steps = recording.steps;
  std::erase_if(ranges, [&](const RangeSpan& range) { return !in_host_time(recording, range.start_ns); });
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
    if (!in_host_time(recording, call.start_ns)) continue;
    for (; range != recording.ranges.end() && outermost_first(*range) <= outermost_first(call); ++range) {
      range->cut = place(*range);
    }
    place(call);
  }
  for (; range != recording.ranges.end(); ++range) range->cut = place(*range);
}

ApiCall* find_launch(const Recording& recording, CorrelationIndex<ApiCall>& calls, GpuWork& work) {
  ApiCall* call = calls.find(work.correlation);
  if (call == nullptr && work.runtime_correlation != 0) {
    call = calls.find(work.runtime_correlation);
    if (call != nullptr) work.correlation = call->correlation;
  }
  if (call == nullptr || work.graph == 0) return call;
  // Before CUDA 13.1 Update 1, a graph's work carries a wrong id in recordings after the first.
  return call->role == ApiCall::Role::graph_launch && in_host_time(recording, call->start_ns) ? call
                                                                                              : nullptr;
}

// Returns false for work that was launched outside the kept steps.
bool attribute(Recording& recording, CorrelationIndex<ApiCall>& calls, CorrelationIndex<StepTag>& tags,
               GpuWork& work) {
  ApiCall* launch = find_launch(recording, calls, work);
  if (launch != nullptr && !in_host_time(recording, launch->start_ns)) return false;
  const bool id_is_sound = launch != nullptr || work.graph == 0;
  const StepTag* tag = id_is_sound ? tags.find(work.correlation) : nullptr;
  if (tag != nullptr) {
    if (tag->step_index >= recording.steps.size()) return false;
    work.step_index = tag->step_index;
  } else if (launch != nullptr) {
    work.step_index = recording.step_index_at(launch->start_ns);
  } else {
    if (work.start_ns < recording.start_ns || work.start_ns > recording.end_ns) return false;
    work.step_index = recording.step_index_at(work.start_ns);
    ++recording.placed_by_time_count;
  }
  work.external_id = launch != nullptr ? launch->external_id : external_id_of_step(work.step_index);
  work.has_launch = launch != nullptr;
  if (launch != nullptr) launch->has_work = true;
  return true;
}

}  // namespace

void settle(Recording& recording, std::size_t step_count) {
  if (step_count < recording.steps.size()) {
    recording.host_end_ns = step_count > 0 ? recording.steps[step_count - 1].end_ns : recording.start_ns;
    recording.steps.resize(step_count);
  }
  number_and_continue_ranges(recording);
  nest_spans(recording);

  // Where a runtime call and the driver call inside it share an id, the runtime call is the launch.
  sort_by(recording.calls, [](const ApiCall& call) { return std::tuple(call.correlation, call.driver); });
  sort_by(recording.tags, [](const StepTag& tag) { return tag.correlation; });
  CorrelationIndex calls(recording.calls);
  CorrelationIndex tags(recording.tags);
  std::erase_if(recording.work, [&](GpuWork& work) { return !attribute(recording, calls, tags, work); });
  std::erase_if(recording.calls,
                [&](const ApiCall& call) { return !in_host_time(recording, call.start_ns); });
}

}  // namespace profsim::recorder
