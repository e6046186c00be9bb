#include "recorder/link_work.hpp"

#include <algorithm>
#include <string>
#include <tuple>

#include "recorder/clock_lag.hpp"
#include "recorder/sort_by.hpp"

namespace profsim::recorder {
namespace {

constexpr std::uint32_t unlinked = UINT32_MAX;

// How far off a GPU's times may be with nothing to show it.
constexpr std::uint64_t clock_error_ns = 50'000;
constexpr std::uint64_t longest_lag_ns = 1'000'000'000;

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

ApiCall* find_launch(const Recording& recording, CorrelationIndex<ApiCall>& calls, GpuWork& work) {
  ApiCall* call = calls.find(work.correlation);
  if (call == nullptr && work.runtime_correlation != 0) {
    call = calls.find(work.runtime_correlation);
    if (call != nullptr) work.correlation = call->correlation;
  }
  if (call == nullptr || work.graph == 0) return call;
  // Before CUDA 13.1 Update 1, a graph's work carries a wrong id in recordings after the first.
  return call->role == ApiCall::Role::graph_launch && recording.in_host_time(call->start_ns) ? call : nullptr;
}

// Returns false for work that was launched outside the kept steps. Work with no link keeps an external id of
// `unlinked`.
bool follow_links(Recording& recording, CorrelationIndex<ApiCall>& calls, CorrelationIndex<StepTag>& tags,
                  ClockLag& lag, GpuWork& work) {
  ApiCall* launch = find_launch(recording, calls, work);
  if (launch != nullptr && !recording.in_host_time(launch->start_ns)) return false;
  const bool id_is_sound = launch != nullptr || work.graph == 0;
  const StepTag* tag = id_is_sound ? tags.find(work.correlation) : nullptr;
  if (tag != nullptr && tag->step_index >= recording.steps.size()) return false;
  if (tag != nullptr) work.step_index = tag->step_index;
  if (launch == nullptr) {
    work.external_id = tag != nullptr ? external_id_of_step(work.step_index) : unlinked;
    if (tag != nullptr) lag.observe(work, recording.steps[tag->step_index].start_ns, longest_lag_ns);
    return true;
  }
  if (tag == nullptr) work.step_index = recording.step_index_at(launch->start_ns);
  work.external_id = launch->external_id;
  work.has_launch = launch->has_work = true;
  // A graph's id may be that of a later launch.
  lag.observe(work, launch->start_ns, work.graph == 0 ? longest_lag_ns : clock_error_ns);
  return true;
}

// Work with no link goes to the step in which it ran. What ran outside the recording is left out, and
// counted.
void place_by_time(Recording& recording) {
  // Other work would have a launch record if it were the recording's. A graph's may be just off by the clock.
  const bool graph_lacks_work = std::ranges::any_of(recording.calls, [](const ApiCall& call) {
    return call.role == ApiCall::Role::graph_launch && !call.has_work;
  });
  const std::uint64_t first_ns = recording.steps.empty() ? recording.start_ns : recording.steps[0].start_ns;
  std::uint64_t doubtful_count = 0;
  ClockLag lag;
  recording.outside_count += std::erase_if(recording.work, [&](GpuWork& work) {
    if (work.external_id != unlinked) return false;
    const bool may_be_ours = work.graph != 0 && graph_lacks_work;
    const std::uint64_t margin_ns = may_be_ours ? clock_error_ns : 0;
    if (work.start_ns + margin_ns < recording.start_ns || work.start_ns > recording.end_ns + margin_ns) {
      doubtful_count += may_be_ours ? 1 : 0;
      return true;
    }
    work.step_index = recording.step_index_at(std::max(work.start_ns, first_ns));
    lag.observe(work, first_ns, longest_lag_ns);
    work.external_id = external_id_of_step(work.step_index);
    ++recording.placed_by_time_count;
    return false;
  });
  lag.correct(recording);
  if (doubtful_count == 0) return;
  recording.warnings.push_back(
      std::to_string(doubtful_count) +
      " records of CUDA graphs name no launch and lie outside the recorded steps, so "
      "they were left out; CUDA 13.1 Update 1 and later link them");
}

}  // namespace

void link_work(Recording& recording) {
  // Where a runtime call and the driver call inside it share an id, the runtime call is the launch.
  sort_by(recording.calls, [](const ApiCall& call) { return std::tuple(call.correlation, call.driver); });
  sort_by(recording.tags, [](const StepTag& tag) { return tag.correlation; });
  CorrelationIndex calls(recording.calls);
  CorrelationIndex tags(recording.tags);
  ClockLag lag;
  std::erase_if(recording.work,
                [&](GpuWork& work) { return !follow_links(recording, calls, tags, lag, work); });
  lag.correct(recording);
  std::erase_if(recording.calls, [&](const ApiCall& call) { return !recording.in_host_time(call.start_ns); });
  place_by_time(recording);
}

}  // namespace profsim::recorder
