#include "recorder/recording_device.hpp"

#include <algorithm>
#include <exception>

namespace profsim::recorder {
namespace {

// What the writer holds besides records: its text buffer, and zlib's state.
constexpr std::size_t writer_bytes = 448 << 10;

}  // namespace

RecordingDevice::RecordingDevice(std::unique_ptr<Collector> collector, std::size_t memory_cap_bytes)
    : collector_(std::move(collector)),
      platform_(std::make_shared<Platform>(collector_->platform())),
      log_(std::make_shared<RecordLog>(collector_->clock(),
                                       memory_cap_bytes - collector_->buffer_bytes() - writer_bytes)) {}

template <class Call>
bool RecordingDevice::attempt(Call call) {
  try {
    call();
    return true;
  } catch (const std::exception& error) {
    log_->close();
    failure_ = error.what();
    return false;
  }
}

bool RecordingDevice::prepare() {
  stopped_.reset();
  return attempt([&] { collector_->prepare(); });
}

bool RecordingDevice::start() {
  last_step_.reset();
  return attempt([&] {
    collector_->start(log_);
    try {
      log_->open();
    } catch (const std::exception&) {
      collector_->stop();
      throw;
    }
  });
}

void RecordingDevice::enter_step(Phase /*phase*/, std::int64_t step, std::int64_t /*count*/) {
  last_step_ = step;
  collector_->enter_step(log_->begin_step(step));
}

bool RecordingDevice::stop() {
  log_->end_host_time();
  if (!attempt([&] { collector_->stop(); })) return false;
  auto [recording, last_work_ns] = log_->close();
  recording->platform = platform_;

  // With records missing, the last step cannot be shown to be empty.
  const bool has_gaps =
      recording->dropped_count > 0 || recording->incomplete_count > 0 || !recording->warnings.empty();
  const bool has_work_without_launch =
      !last_work_ns &&
      std::any_of(recording->work.begin(), recording->work.end(),
                  [start_ns = recording->start_ns](auto& work) { return work.start_ns >= start_ns; });
  if (has_gaps || has_work_without_launch) {
    last_busy_step_ = last_step_;
  } else if (last_work_ns && !recording->steps.empty()) {
    const std::uint32_t index = recording->step_index_at(*last_work_ns);
    last_busy_step_ = recording->steps[index == no_step ? 0 : index].number;
  } else {
    last_busy_step_.reset();
  }
  stopped_ = std::move(recording);
  return true;
}

}  // namespace profsim::recorder
