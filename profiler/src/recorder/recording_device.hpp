#pragma once

#include <memory>
#include <string>

#include "policy/device.hpp"
#include "recorder/collector.hpp"
#include "recorder/record_log.hpp"

namespace profsim::recorder {

/// The device that keeps real records: it runs a collector and the log that it fills.
class RecordingDevice final : public Device {
 public:
  RecordingDevice(std::unique_ptr<Collector> collector, std::size_t memory_cap_bytes);

  bool prepare() override;
  bool start() override;
  bool stop() override;
  void enter_step(Phase phase, std::int64_t step, std::int64_t count) override;
  [[nodiscard]] std::optional<std::int64_t> last_busy_step() const override { return last_busy_step_; }

  /// What the last `stop` collected, or null if it was taken already.
  std::unique_ptr<Recording> take() { return std::move(stopped_); }
  /// Why the last call failed.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] const std::shared_ptr<RecordLog>& log() const { return log_; }
  /// Frees the back end for another profiler. Only while idle.
  void release_collector() { collector_.reset(); }

 private:
  template <class Call>
  bool attempt(Call call);

  std::unique_ptr<Collector> collector_;
  const std::shared_ptr<const Platform> platform_;
  const std::shared_ptr<RecordLog> log_;
  std::unique_ptr<Recording> stopped_;
  std::optional<std::int64_t> last_step_;
  std::optional<std::int64_t> last_busy_step_;
  std::string failure_;
};

}  // namespace profsim::recorder
