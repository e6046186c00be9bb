#include "query/sweep.hpp"

#include <fmt/format.h>

#include <memory>

#include "cli/job_flags.hpp"
#include "cli/search_flags.hpp"
#include "document/emit.hpp"
#include "document/spelling.hpp"
#include "report/query_report.hpp"

namespace profsim {
namespace {

struct SweepFlags {
  JobFlags job;
  std::optional<std::int64_t> interval;
  bool strict = false;
  std::string format;
};

Sweep sweep_with_progress(const Job& job, std::optional<std::int64_t> interval) {
  const Stopwatch stopwatch;
  const ProgressLine line;
  double next_shown_at = 0.5;
  const auto carry_on = [&](std::int64_t sorted_count, std::int64_t count) {
    if (const double now = stopwatch.seconds(); now > next_shown_at) {
      next_shown_at = now + 0.1;
      line.show(fmt::format("{} of {} checkpoints, {:.0f} s; Ctrl-C stops and reports", grouped(sorted_count),
                            grouped(count), now));
    }
    return !was_interrupted();
  };
  catch_interrupt();
  return sweep(job, interval, {.carry_on = carry_on});
}

Verdict run_sweep(const SweepFlags& flags) {
  const Job job = flags.job.load();
  const Sweep found = sweep_with_progress(job, flags.interval);
  print(flags.format == "json" ? to_json(sweep_tree(found)) + "\n"
                               : sweep_text(job, found, output_palette()));
  return found.verdict(flags.strict);
}

const Subcommand sweep_command("sweep", Task::test_a_schedule,
                               "Find the checkpoints from which a resume would spoil the profile",
                               [](Flags& flags) {
                                 const auto values = std::make_shared<SweepFlags>();
                                 values->job.declare(flags);
                                 flags.option(
                                     "--every", values->interval,
                                     "Steps between checkpoints (default: the config's interval, or 1)");
                                 flags.flag("--strict", values->strict,
                                            "Also fail if a resume moves the window or skips its warm-up");
                                 flags.format(values->format, {"text", "json"});
                                 return Subcommand::Run([values] { return run_sweep(*values); });
                               });

}  // namespace
}  // namespace profsim
