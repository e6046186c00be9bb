#pragma once

#include <optional>

#include "machine/tables.hpp"
#include "schedule/per_phase.hpp"
#include "search/properties/violation.hpp"

namespace profsim {

/// How far a phase has come through the window that its current step is in.
enum class WindowProgress : std::uint8_t { fresh, stepped, worked };

/// The batches that ran since the recorder last started, until they are written or reported lost.
struct Holding {
  bool has_batch = false;
  bool owed = false;  ///< a marked batch is among them
  bool past_repeat = false;
  Phase phase = Phase::train;
  std::optional<Trigger> unmarked;
  std::optional<Trigger> mixed;
  Trigger dropped_by = Trigger::none;

  // Kept only for the safe policy, which labels its windows.
  std::int64_t first_step = 0;
  std::int64_t last_step = 0;
  WindowProgress began = WindowProgress::fresh;
  bool reached_save = false;
  bool window_over = false;

  bool operator==(const Holding&) const = default;
};

/// All that the checker remembers between two calls of a script.
struct CheckerState {
  enum class Activity : std::uint8_t { none, batches_alone, stepped };

  PerPhase<std::int64_t> step;
  PerPhase<WindowProgress> progress;
  Holding held;
  Phase phase = Phase::train;
  RecorderState recorder = RecorderState::idle;
  bool running = false;
  bool device_failed = false;  ///< since the last prepare, and not yet reported
  bool handler_will_fail = false;

  // Kept only for PyTorch's own profiler.
  Trigger upset = Trigger::none;  ///< the first thing to put it out of step with its caller
  Activity activity = Activity::none;
  bool unprepared = false;  ///< WARMUP followed RECORD, and no prepare has come since
  bool fixed_path_holds_batch = false;

  bool operator==(const CheckerState&) const = default;
};

}  // namespace profsim
