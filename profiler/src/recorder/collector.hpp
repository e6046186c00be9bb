#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "recorder/recording.hpp"

namespace profsim::recorder {

class RecordLog;

/// Nanoseconds since 1970. It never steps, even when the system's clock is set.
std::uint64_t host_time_ns() noexcept;

/// Called from any thread. A range keeps it alive after its collector is gone.
class Clock {
 public:
  virtual ~Clock() = default;

  /// Nanoseconds since 1970, on the clock of the collector's records.
  virtual std::uint64_t now_ns() noexcept { return host_time_ns(); }
  virtual std::uint32_t thread_id() noexcept;
};

/// A source of GPU and API records. This base has none, and serves as the host back end. The order of calls
/// is `prepare`, `start`, any `enter_step`, `stop`. One that fails throws, with a message for the user, and
/// leaves the collector as it was before `prepare`.
class Collector {
 public:
  virtual ~Collector() = default;

  [[nodiscard]] virtual std::shared_ptr<Clock> clock() const { return std::make_shared<Clock>(); }
  [[nodiscard]] virtual Platform platform() const;
  /// The part of the memory cap that it keeps for its own buffers.
  [[nodiscard]] virtual std::size_t buffer_bytes() const { return 0; }

  /// Begins to collect, and to throw away what it collects.
  virtual void prepare() {}
  /// Waits for the warm-up's work, then sends all further records to `log`.
  virtual void start(const std::shared_ptr<RecordLog>& /*log*/) {}
  virtual void enter_step(std::uint32_t /*step_index*/) noexcept {}
  /// Waits for the GPU, and hands over the last records.
  virtual void stop() {}
};

}  // namespace profsim::recorder

struct profsim_backend {
  /// Throws, with a message for the user, if the back end cannot be used.
  std::function<std::unique_ptr<profsim::recorder::Collector>(std::size_t memory_cap_bytes)> open;
};
