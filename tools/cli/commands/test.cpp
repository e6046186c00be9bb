#include <memory>

#include "cli/command.hpp"
#include "document/overlay.hpp"
#include "document/write_file.hpp"
#include "report/test_report.hpp"

namespace profsim {
namespace {

struct TestFlags {
  std::vector<std::string> paths;
  std::vector<std::string> settings;
  std::string junit;
  std::string format;
  bool update = false;
};

constexpr OutputKind junit_output{"a JUnit report", [](std::string_view start) {
                                    return start.starts_with("<?xml") &&
                                           start.find(R"(<testsuite name="profsim")") !=
                                               std::string_view::npos;
                                  }};

Verdict run_tests(const TestFlags& flags) {
  if (flags.update && !flags.settings.empty())
    throw InputError(
        "give --update or --set, not both: the files would come to expect results that hold only with --set");
  for (const std::string& setting : flags.settings) parse_setting(setting);
  require_replaceable(flags.junit, junit_output);
  std::vector<TestRun> runs;
  Verdict verdict = Verdict::passed;
  for (const std::filesystem::path& file : find_scenario_files(flags.paths)) {
    for (TestRun& run : run_scenario_file(file, flags.update, flags.settings)) {
      if (run.verdict == Verdict::bad_input) print_error(run.problems.back().text());
      verdict = worst(verdict, run.verdict);
      runs.push_back(std::move(run));
    }
  }
  print(flags.format == "json"     ? test_json(runs)
        : flags.format == "github" ? test_annotations(runs)
                                   : test_text(runs, output_palette()));
  if (!flags.junit.empty()) write_output(flags.junit, junit_output, test_junit(runs));
  return verdict;
}

const Subcommand test_command(
    "test", Task::test_a_schedule, "Check that scenario files still give the results they expect",
    [](Flags& flags) {
      const auto values = std::make_shared<TestFlags>();
      flags.positional("PATH", values->paths, "A scenario file, or a folder to search");
      flags.flag("--update", values->update,
                 "Rewrite the expectations that do not hold, and write missing ones");
      flags.option("--set KEY=VALUE", values->settings,
                   "Set a key in every scenario, as in stack.torch=2.5.1");
      flags.option("--junit FILE", values->junit, "Also write a JUnit report to this file");
      flags.format(values->format, {"text", "json", "github"});
      return Subcommand::Run([values] { return run_tests(*values); });
    });

}  // namespace
}  // namespace profsim
