#pragma once

#include <gtest/gtest.h>

#include <cctype>
#include <functional>
#include <set>

#include "profsim/sim.hpp"

namespace profsim {

/// Registers one GoogleTest test for each scenario file under `folder`, or one that fails if there are none.
/// Call it before RUN_ALL_TESTS, or use PROFSIM_SCENARIO_TESTS. Returns the number of files.
inline std::size_t register_scenario_tests(const char* suite, const std::filesystem::path& folder) {
  struct ScenarioTest : ::testing::Test {
    explicit ScenarioTest(std::function<ScenarioOutcome()> body) : run(std::move(body)) {}
    void TestBody() override {
      const ScenarioOutcome outcome = run();
      if (outcome.verdict != Verdict::passed) ADD_FAILURE() << outcome.report;
    }
    std::function<ScenarioOutcome()> run;
  };
  std::set<std::string> names;
  const auto add = [&](std::string name, const std::filesystem::path& file,
                       const std::function<ScenarioOutcome()>& run) {
    for (char& letter : name) letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
    // GoogleTest would silently skip a name that begins like this.
    if (name.starts_with("DISABLED_")) name.insert(0, "_");
    while (!names.insert(name).second) name += '_';
    ::testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, file.string().c_str(), 1,
                            [run]() -> ScenarioTest* { return new ScenarioTest(run); });
  };
  try {
    for (const std::filesystem::path& file : find_scenarios(folder)) {
      std::filesystem::path name = file == folder ? file.filename() : file.lexically_relative(folder);
      add(name.replace_extension().string(), file, [file] { return test_scenario(file); });
    }
    return names.size();
  } catch (const InputError& error) {
    add("FindsScenarios", folder,
        [outcome = ScenarioOutcome{Verdict::bad_input, error.what()}] { return outcome; });
    return 0;
  }
}

}  // namespace profsim

/// At namespace scope: PROFSIM_SCENARIO_TESTS(Profiling, "path/to/scenarios");
#define PROFSIM_SCENARIO_TESTS(suite, folder)                           \
  [[maybe_unused]] static const std::size_t profsim_scenarios_##suite = \
      ::profsim::register_scenario_tests(#suite, folder)
