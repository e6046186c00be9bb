#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "document/position.hpp"
#include "profsim/verdict.hpp"

namespace profsim {

/// One reason that a scenario does not pass.
struct Problem {
  Position position;
  std::string message;
  std::vector<std::string> diff;

  /// The position and message, then the diff, on lines of their own.
  [[nodiscard]] std::string text() const;
};

struct TestRun {
  std::string file;  ///< with the line, for a scenario in a `.jsonl` file
  std::string name;
  Verdict verdict = Verdict::passed;
  bool updated = false;
  std::vector<Problem> problems;
};

/// The scenario files at or under each path, in order and each once. Throws BadInput if a path has none.
std::vector<std::filesystem::path> find_scenario_files(const std::vector<std::string>& paths);

/// Runs each scenario in the file. With `update`, what does not hold is rewritten, except in a `.jsonl` file.
std::vector<TestRun> run_scenario_file(const std::filesystem::path& path, bool update,
                                       const std::vector<std::string>& settings = {});

}  // namespace profsim
