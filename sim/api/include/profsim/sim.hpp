#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profsim/input_error.hpp"
#include "profsim/verdict.hpp"

namespace profsim {

/// What `profsim check` reports. Each field is as docs/reference/results.md describes it.
struct Prediction {
  struct Trace {
    std::vector<std::string> batches;
    std::vector<std::int64_t> steps;
  };
  struct Finding {
    std::string code;
    std::string level;
    std::string message;
    std::string help;
  };

  Verdict verdict = Verdict::passed;  ///< with `cannot_tell`, the rest covers only the start of the job
  std::optional<std::string> error;
  std::int64_t trace_count = 0;  ///< INT64_MAX if the job writes traces without end
  std::vector<Trace> traces;
  std::vector<Finding> findings;
  std::string json;  ///< the whole result
};

/// Predicts the job in a file, or in YAML or JSON text, after each "a.b=value" is set. Throws InputError.
/// Any number of threads may predict at once.
Prediction predict_file(const std::filesystem::path& path, const std::vector<std::string>& settings = {});
Prediction predict_text(std::string_view text, const std::vector<std::string>& settings = {});

/// The scenario files at or under `path`, in order. Throws InputError if there are none.
std::vector<std::filesystem::path> find_scenarios(const std::filesystem::path& path);

struct ScenarioOutcome {
  Verdict verdict = Verdict::passed;
  std::string report;  ///< why it did not pass
};

/// Holds a file against its `expect` block, as `profsim test` does.
ScenarioOutcome test_scenario(const std::filesystem::path& path);

}  // namespace profsim
