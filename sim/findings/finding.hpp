#pragma once

#include <optional>
#include <string>
#include <vector>

#include "document/position.hpp"
#include "scenario/choices.hpp"

namespace profsim {

enum class Code : std::uint8_t {
  job_fails,
  recorder_misused,
  stale_range,
  no_trace,
  step_never_called,
  handler_not_called,
  records_everything,
  incorrect_schedule,
  empty_trace,
  short_trace,
  long_trace,
  mixed_phases,
  repeat_ignored,
  recording_lost,
  trace_overwritten,
  unbounded_repeat,
  ignored_argument,
  ignored_call,
  summary_is_partial,
  profiling_off,
  resume_moves_window,
  rank_collision,
  validation_in_window,
  checkpoint_in_window,
  epoch_in_window,
  no_optimizer_update,
  schedule_used_up

};
constexpr auto spellings(Code /*tag*/) {
  return words("job-fails", "recorder-misused", "stale-range", "no-trace", "step-never-called",
               "handler-not-called", "records-everything", "incorrect-schedule", "empty-trace", "short-trace",
               "long-trace", "mixed-phases", "repeat-ignored", "recording-lost", "trace-overwritten",
               "unbounded-repeat", "ignored-argument", "ignored-call", "summary-is-partial", "profiling-off",
               "resume-moves-window", "rank-collision", "validation-in-window", "checkpoint-in-window",
               "epoch-in-window", "no-optimizer-update", "schedule-used-up");
}

enum class Level : std::uint8_t { warning, error };
constexpr auto spellings(Level /*tag*/) { return words("warning", "error"); }

struct Finding {
  Code code = Code::job_fails;
  Level level = Level::warning;
  std::string message;
  std::string key;  ///< the scenario key to point at
  /// Another finding of the same job, of which this is only an effect. The two share one fix.
  std::optional<Code> caused_by;
  Position position;
  std::string help;
  std::vector<std::string>
      fix;                  ///< the `--set` values under which the job was simulated without this finding
  std::string paste;        ///< the same change in the lines of the user's own config
  std::string alternative;  ///< lines that need nothing installed, where `paste` does
};

using Findings = std::vector<Finding>;

inline const Finding* find_code(const Findings& findings, Code code) {
  for (const Finding& finding : findings) {
    if (finding.code == code) return &finding;
  }
  return nullptr;
}

}  // namespace profsim
