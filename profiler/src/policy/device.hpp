#pragma once

#include <cstdint>
#include <optional>

#include "profsim/phase.hpp"

namespace profsim {

/// Whatever collects the records. It is called in the order prepare, start, stop. A call that fails returns
/// false, and leaves the device as it was before `prepare`.
class Device {
 public:
  virtual ~Device() = default;

  virtual bool prepare() = 0;
  virtual bool start() = 0;
  virtual bool stop() = 0;

  /// Called only between `start` and `stop`: what runs from now until the next such call, or `stop`, belongs
  /// to `step`. With a `count` above 1, a fast-forward passed through that many steps, ending in `step`.
  virtual void enter_step(Phase phase, std::int64_t step, std::int64_t count) = 0;

  /// The last step of the recording just stopped in which any work ran. A loop's final `step()` opens a step
  /// that stays empty, and only the device can tell.
  [[nodiscard]] virtual std::optional<std::int64_t> last_busy_step() const = 0;
};

}  // namespace profsim
