#pragma once

#include <cupti_activity.h>

#include <atomic>
#include <memory>
#include <vector>

#include "recorder/record_log.hpp"

namespace profsim::recorder {

/// Kineto uses the other two kinds that are open to clients.
inline constexpr CUpti_ExternalCorrelationKind step_id_kind = CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM2;

/// Copies the records of CUPTI's buffers into a log. Several threads may parse at once.
class BufferParser {
 public:
  BufferParser(std::shared_ptr<RecordLog> log, std::vector<GpuProperties> gpus)
      : log_(std::move(log)), gpus_(std::move(gpus)) {
    disown_step_ids();
  }

  void parse(std::uint8_t* bytes, std::size_t valid_size) const noexcept;

  /// The external id that stands for a step.
  [[nodiscard]] std::uint64_t step_id(std::uint32_t step_index) const { return series_ << 32 | step_index; }
  /// Ignores the ids made so far, for when one is stuck on a thread's stack. Launch times take their place.
  void disown_step_ids();

  [[nodiscard]] RecordLog& log() const { return *log_; }

 private:
  void read(const CUpti_Activity& record) const;
  void read_call(const CUpti_ActivityAPI& record) const;
  void read_kernel(const CUpti_ActivityKernel9& record) const;
  template <class Record>
  void read_copy(const Record& record) const;
  void read_memset(const CUpti_ActivityMemset4& record) const;
  template <class Record>
  void add_work(const Record& record, GpuWork work, std::string_view name) const;

  const std::shared_ptr<RecordLog> log_;
  const std::vector<GpuProperties> gpus_;
  std::atomic<std::uint64_t> series_ = 0;
};

}  // namespace profsim::recorder
