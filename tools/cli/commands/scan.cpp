#include "scan/scan.hpp"

#include <fmt/format.h>

#include <memory>

#include "cli/job_flags.hpp"
#include "cli/search_flags.hpp"
#include "document/write_file.hpp"
#include "report/scan/sarif.hpp"
#include "report/scan/scan_report.hpp"
#include "search/counterexamples/workers.hpp"

namespace profsim {
namespace {

struct ScanFlags {
  std::vector<std::string> paths;
  std::vector<std::string> settings;
  std::vector<std::string> ignored;
  std::optional<std::int64_t> thread_count;
  std::string format;
  std::string sarif;
  bool strict = false;
  bool lists_all = false;
};

constexpr OutputKind sarif_output{"a SARIF log", [](std::string_view start) {
                                    return start.starts_with(R"({"$schema")") &&
                                           start.find(R"("driver":{"name":"profsim")") !=
                                               std::string_view::npos;
                                  }};

TreeScan scan_with_progress(const ScanFlags& flags) {
  const ProgressLine line;
  const std::size_t thread_count = thread_count_from(flags.thread_count);
  const Workers workers = [&](std::string_view stage, std::size_t count, const auto& work) {
    run_tasks(count, thread_count, [&](std::size_t index) {
      if (index % (count / 100 + 1) == 0) line.show(fmt::format("{} {} of {}", stage, index + 1, count));
      work(index);
    });
  };
  JobSettings given{.ignored = ignored_codes(flags.ignored)};
  for (const std::string& setting : flags.settings)
    given.facts.push_back({setting, Position::in("--set " + setting)});
  return scan(flags.paths.empty() ? std::vector<std::string>{"."} : flags.paths, given, workers);
}

Verdict run_scan(const ScanFlags& flags) {
  require_replaceable(flags.sarif, sarif_output);
  const TreeScan found = scan_with_progress(flags);
  if (flags.format == "json") {
    print(scan_json(found));
  } else if (flags.format == "sarif") {
    print(sarif_log(found, PROFSIM_VERSION));
  } else if (flags.format == "github") {
    print(scan_annotations(found, flags.strict));
  } else {
    print(scan_text(found, output_palette(), flags.lists_all));
  }
  if (!flags.sarif.empty()) write_output(flags.sarif, sarif_output, sarif_log(found, PROFSIM_VERSION));
  return found.verdict(flags.strict);
}

const Subcommand scan_command(
    "scan", Task::check_a_job, "Find every profiler in a repository, and say what each one records",
    [](Flags& flags) {
      const auto values = std::make_shared<ScanFlags>();
      flags.positional("PATH", values->paths, "A file, or a folder to search (default: this one)", false);
      flags.option("--set KEY=VALUE", values->settings,
                   "Give a fact about every job, as in stack.torch=2.5.1");
      flags.option("--ignore CODE", values->ignored, "Leave out the findings with this code");
      flags.flag("--strict", values->strict,
                 "Fail on warnings too, and exit 3 unless every job has a full answer");
      flags.flag("--all", values->lists_all, "List every profiler and job, however many there are");
      flags.option("--threads", values->thread_count,
                   "Check this many at a time (default: one for each core)");
      flags.option("--sarif FILE", values->sarif, "Also write a SARIF log to this file");
      flags.format(values->format, {"text", "json", "github", "sarif"});
      return Subcommand::Run([values] { return run_scan(*values); });
    });

}  // namespace
}  // namespace profsim
