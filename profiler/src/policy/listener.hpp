#pragma once

#include <cstdint>

#include "machine/tables.hpp"
#include "profsim/phase.hpp"

namespace profsim {

/// Consecutive marked steps of one phase, which make one trace.
struct Window {
  Phase phase = Phase::train;
  std::int64_t cycle = 0;
  std::int64_t first_step = 0;
  std::int64_t step_count = 0;
  bool partial = false;  ///< cut short, or the rest of a window that was

  bool operator==(const Window&) const = default;
};

enum class Loss : std::uint8_t { device_failed, write_failed };

enum class Misuse : std::uint8_t { start_while_running, step_while_stopped, stop_while_stopped };

/// What the safe policy tells its owner. None of these may throw.
class PolicyListener {
 public:
  virtual ~PolicyListener() = default;

  /// Keeps what the device's last `stop` collected for these steps. Returns false if it could not.
  virtual bool deliver(const Window& window) = 0;
  virtual void lost(const Window& window, Loss loss) = 0;
  virtual void misused(Misuse misuse) = 0;

  /// For tests of the machine. The shipped tables never lead to the last two.
  virtual void moved(Action /*source*/, ActionEvent /*input*/, bool /*issues_commands*/) {}
  virtual void found_no_row(Action /*source*/, ActionEvent /*input*/) {}
  virtual void called_out_of_order(RecorderState /*state*/, RecorderEvent /*call*/) {}
};

}  // namespace profsim
