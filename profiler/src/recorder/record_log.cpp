#include "recorder/record_log.hpp"

#include <algorithm>
#include <stdexcept>
#include <type_traits>

namespace profsim::recorder {
namespace {

constexpr std::size_t empty_recording_bytes = 6 << 10;
constexpr std::uint64_t still_open = UINT64_MAX;

}  // namespace

void RecordLog::open() {
  auto recording = std::make_unique<Recording>();
  recording->memory = MemoryLease(used_bytes_, limit_bytes_);
  if (!recording->memory.grow_into_reserve(empty_recording_bytes)) {
    throw std::runtime_error("earlier windows that wait to be written fill the memory cap");
  }
  recording->start_ns = clock_->now_ns();
  recording->host_end_ns = still_open;
  recording->step_thread = clock_->thread_id();
  const std::lock_guard lock(mutex_);
  recording_ = std::move(recording);
  takes_ranges_ = true;
}

std::uint32_t RecordLog::begin_step(std::int64_t number) noexcept {
  // Two readings leave a gap, so that steps do not seem to overlap in readers that add floating-point times.
  const std::uint64_t end_ns = clock_->now_ns();
  const std::uint64_t start_ns = clock_->now_ns();
  const std::lock_guard lock(mutex_);
  if (!recording_) return no_step;
  end_last_step(end_ns);
  auto& steps = recording_->steps;
  const std::uint64_t earliest_ns = steps.empty() ? recording_->start_ns : steps.back().end_ns;
  if (recording_->host_end_ns != still_open) {
    ++recording_->dropped_count;
  } else if (append(steps, {std::max(start_ns, earliest_ns), still_open, number})) {
    return static_cast<std::uint32_t>(steps.size() - 1);
  }
  // Later work would pass for the work of the last step that fitted.
  recording_->host_end_ns = std::min(recording_->host_end_ns, earliest_ns);
  return no_step;
}

void RecordLog::end_host_time() noexcept {
  takes_ranges_ = false;
  const std::uint64_t now_ns = clock_->now_ns();
  const std::lock_guard lock(mutex_);
  if (!recording_) return;
  end_last_step(now_ns);
  recording_->host_end_ns = std::min(recording_->host_end_ns, std::max(now_ns, recording_->start_ns));
}

RecordLog::Closed RecordLog::close() noexcept {
  takes_ranges_ = false;
  const std::uint64_t now_ns = clock_->now_ns();
  const std::lock_guard lock(mutex_);
  if (!recording_) return {};
  recording_->end_ns = now_ns;
  first_range_id_ += recording_->ranges.size();
  name_indices_ = decltype(name_indices_)();
  return {std::move(recording_), std::exchange(last_work_ns_, {})};
}

std::uint64_t RecordLog::begin_range(std::string_view name) noexcept {
  if (!takes_ranges_.load(std::memory_order_relaxed) || owner_.is_another()) return 0;
  const std::uint32_t thread = clock_->thread_id();
  const RangeSpan range{.start_ns = clock_->now_ns(), .end_ns = still_open, .thread = thread};
  const std::lock_guard lock(mutex_);
  if (!recording_) return 0;
  note_work(range.start_ns);
  return append(recording_->ranges, range, name) ? first_range_id_ + recording_->ranges.size() - 1 : 0;
}

void RecordLog::end_range(std::uint64_t id) noexcept {
  if (!takes_ranges_.load(std::memory_order_relaxed) || owner_.is_another()) return;
  const std::uint64_t now_ns = clock_->now_ns();
  const std::lock_guard lock(mutex_);
  if (!recording_ || id < first_range_id_) return;
  RangeSpan& range = recording_->ranges[id - first_range_id_];
  range.end_ns = std::max(range.start_ns, now_ns);
}

void RecordLog::add(const ApiCall& call, std::string_view name) noexcept {
  const std::lock_guard lock(mutex_);
  if (!recording_) return;
  if (call.role != ApiCall::Role::other) note_work(call.start_ns);
  append(recording_->calls, call, name);
}

void RecordLog::add(const GpuWork& work, std::string_view name) noexcept {
  const std::lock_guard lock(mutex_);
  if (recording_) append(recording_->work, work, name);
}

void RecordLog::add(const StepTag& tag) noexcept {
  const std::lock_guard lock(mutex_);
  if (recording_) append(recording_->tags, tag);
}

void RecordLog::count_dropped(std::uint64_t count) noexcept {
  const std::lock_guard lock(mutex_);
  if (recording_) recording_->dropped_count += count;
}

void RecordLog::count_incomplete(std::uint64_t start_ns) noexcept {
  const std::lock_guard lock(mutex_);
  if (!recording_) return;
  const bool is_earlier = start_ns != 0 && start_ns < recording_->start_ns;
  ++(is_earlier ? recording_->outside_count : recording_->incomplete_count);
}

void RecordLog::warn(std::string_view message) noexcept {
  const std::lock_guard lock(mutex_);
  if (!recording_) return;
  auto& warnings = recording_->warnings;
  try {
    if (std::find(warnings.begin(), warnings.end(), message) == warnings.end())
      warnings.emplace_back(message);
  } catch (const std::bad_alloc&) {
    ++recording_->dropped_count;
  }
}

template <class Record>
bool RecordLog::append(std::deque<Record>& records, Record record, std::string_view name) noexcept {
  constexpr std::size_t cost = MemoryLease::cost<Record>;
  MemoryLease& memory = recording_->memory;
  try {
    bool fits = std::is_same_v<Record, StepSpan> ? memory.grow_into_reserve(cost) : memory.grow(cost);
    if constexpr (requires { record.name_index; }) {
      const std::optional<std::uint32_t> index = fits ? intern(name) : std::nullopt;
      fits = index.has_value();
      record.name_index = index.value_or(0);
    }
    if (fits) {
      records.push_back(record);
      return true;
    }
  } catch (const std::bad_alloc&) {
    // Counted below, like a record that is over the cap.
  }
  ++recording_->dropped_count;
  return false;
}

std::optional<std::uint32_t> RecordLog::intern(std::string_view name) {
  if (const auto known = name_indices_.find(name); known != name_indices_.end()) return known->second;
  // The string, its entry in the index, and the writer's escaped copy.
  if (!recording_->memory.grow(192 + 2 * name.size())) return std::nullopt;
  const auto index = static_cast<std::uint32_t>(recording_->names.size());
  name_indices_.emplace(recording_->names.emplace_back(name), index);
  return index;
}

void RecordLog::note_work(std::uint64_t start_ns) {
  if (start_ns < recording_->start_ns || start_ns > recording_->host_end_ns) return;
  last_work_ns_ = std::max(last_work_ns_.value_or(0), start_ns);
}

void RecordLog::end_last_step(std::uint64_t time_ns) {
  if (recording_->steps.empty()) return;
  StepSpan& step = recording_->steps.back();
  if (step.end_ns == still_open) step.end_ns = std::max(step.start_ns, time_ns);
}

}  // namespace profsim::recorder
