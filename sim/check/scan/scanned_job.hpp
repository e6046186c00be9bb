#pragma once

#include "scan/alert.hpp"
#include "scan/find_jobs.hpp"

namespace profsim {

/// What a scan keeps of one check.
struct ScannedJob {
  enum class State : std::uint8_t { predicted, off, conditional, cannot_tell };

  std::string file;
  std::string name;
  State state = State::predicted;
  std::string outcome;  ///< one line: the traces, the condition, or why it cannot tell
  Position unknown_position;
  std::vector<Alert> alerts;
  std::vector<std::string> composed_files;
  Node result;  ///< as `check_tree` gives it, and more

  [[nodiscard]] bool is_open() const { return state == State::conditional || state == State::cannot_tell; }
};

/// With no settings, condition or `result`.
ScannedJob scanned_job(const Check& check, const std::string& file);

/// Throws BadInput.
ScannedJob scan_job(const Candidate& candidate, const JobSettings& settings);

}  // namespace profsim
