#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "recorder/collector.hpp"
#include "recorder/owning_process.hpp"
#include "recorder/recording.hpp"

namespace profsim::recorder {

/// The open recording, which any thread may add to. What does not fit in memory is counted as dropped, and
/// what arrives while none is open is ignored. The clock, which may be CUPTI's, is never read under the lock.
class RecordLog {
 public:
  struct Closed {
    std::unique_ptr<Recording> recording;
    std::optional<std::uint64_t> last_work_ns;  ///< when the last launch or range began
  };

  RecordLog(std::shared_ptr<Clock> clock, std::size_t limit_bytes)
      : clock_(std::move(clock)), limit_bytes_(limit_bytes) {}

  /// Throws if earlier recordings still hold all the memory.
  void open();
  /// Returns the step's index, or `no_step` if there was no room for it.
  std::uint32_t begin_step(std::int64_t number) noexcept;
  /// Ends the last step and all open ranges. Records of work already launched are still taken.
  void end_host_time() noexcept;
  Closed close() noexcept;

  /// Returns 0 if the range is not being recorded. A forked child may call these two, and no others.
  std::uint64_t begin_range(std::string_view name) noexcept;
  void end_range(std::uint64_t id) noexcept;

  void add(const ApiCall& call, std::string_view name) noexcept;
  void add(const GpuWork& work, std::string_view name) noexcept;
  void add(const StepTag& tag) noexcept;
  void count_dropped(std::uint64_t count) noexcept;
  /// With the record's start, if it has one: the warm-up's are no loss.
  void count_incomplete(std::uint64_t start_ns = 0) noexcept;
  /// Notes a failure that the trace survives.
  void warn(std::string_view message) noexcept;

 private:
  template <class Record>
  bool append(std::deque<Record>& records, Record record, std::string_view name = {}) noexcept;
  std::optional<std::uint32_t> intern(std::string_view name);
  void note_work(std::uint64_t start_ns);
  void end_last_step(std::uint64_t time_ns);

  const OwningProcess owner_;
  const std::shared_ptr<Clock> clock_;
  const std::size_t limit_bytes_;
  const MemoryLease::Total used_bytes_ = std::make_shared<std::atomic<std::size_t>>();
  std::atomic<bool> takes_ranges_ = false;

  std::mutex mutex_;
  std::unique_ptr<Recording> recording_;
  std::unordered_map<std::string_view, std::uint32_t> name_indices_;
  std::uint64_t first_range_id_ = 1;
  std::optional<std::uint64_t> last_work_ns_;
};

}  // namespace profsim::recorder
