#include "search/verify/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/job_flags.hpp"
#include "cli/search_flags.hpp"
#include "report/commands/verify_report.hpp"
#include "search/verify/promela.hpp"

namespace profsim {
namespace {

struct VerifyFlags {
  JobFlags job;
  std::array<std::optional<std::int64_t>, bound_names.size()> bounds;
  std::optional<std::int64_t> thread_count;
  std::string policy;
  std::string out;
  std::string format;
  bool promela = false;
};

bool names_job(const VerifyFlags& flags) {
  const JobFlags& job = flags.job;
  return !job.files.empty() || !job.settings.empty() || !job.host.empty() || !trailing_arguments().empty();
}

std::string flag_for(const BoundName& bound) {
  std::string flag = "--" + std::string(bound.name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

VerifyOptions verify_options(const VerifyFlags& flags) {
  VerifyOptions options{.policy = flags.policy == "upstream" ? PolicyKind::upstream : PolicyKind::safe,
                        .thread_count = thread_count_from(flags.thread_count)};
  for (std::size_t index = 0; index < bound_names.size(); ++index) {
    const BoundName& bound = bound_names[index];
    if (!flags.bounds[index]) continue;
    if (names_job(flags) && bound.limits_schedules())
      throw InputError(flag_for(bound) + " does not go with a job, whose own schedule is verified");
    options.bounds.*bound.bound = flag_within(flag_for(bound), *flags.bounds[index], bound.least, bound.most);
  }
  return options;
}

VerifyReport verify_with_progress(const VerifyOptions& options) {
  VerifyReport report{options.policy, options.bounds};
  const ProgressLine line;
  const Stopwatch stopwatch;
  line.show("1 of 3: schedules of numbers");
  report.exploration = verify_numbered_schedules(options);
  line.show("2 of 3: custom schedules");
  report.exploration.add(verify_custom_schedules(options));
  report.search_seconds = stopwatch.seconds();
  line.show("3 of 3: Lightning jobs");
  report.exploration.add(verify_trainer_jobs(options));
  report.job_seconds = stopwatch.seconds() - report.search_seconds;
  report.counterexamples = counterexamples_of(report.exploration);
  return report;
}

VerifyReport verify_own_schedule(const VerifyFlags& flags, const VerifyOptions& options) {
  JobFlags named = flags.job;
  if (!flags.policy.empty()) named.settings.push_back("profiler.policy=" + flags.policy);
  const Scenario job = named.load().scenario;
  VerifyReport report{job.profiler.policy, options.bounds};
  const ProgressLine line;
  const Stopwatch stopwatch;
  line.show("searching every script under the job's schedule");
  report.own = verify_job(job, options);
  if (!report.own->obstacle.empty()) return report;
  report.exploration = report.own->scripts;
  report.search_seconds = stopwatch.seconds();
  report.exploration.add(verify_jobs_like(job, options));
  report.job_seconds = stopwatch.seconds() - report.search_seconds;
  report.counterexamples = counterexamples_of(report.exploration);
  return report;
}

Verdict run_verify(const VerifyFlags& flags) {
  const VerifyOptions options = verify_options(flags);
  if (flags.promela) {
    if (names_job(flags))
      throw InputError("--promela does not go with a job: the model covers every schedule");
    print(promela_model(options.policy));
    return Verdict::passed;
  }
  if (!flags.out.empty()) require_folder(flags.out);
  VerifyReport report =
      names_job(flags) ? verify_own_schedule(flags, options) : verify_with_progress(options);
  if (!flags.out.empty()) write_counterexamples(report.counterexamples, flags.out);
  print(flags.format == "json" ? report.json() : report.text(output_palette()));
  return report.verdict();
}

const Subcommand verify_command(
    "verify", Task::test_a_schedule, "Try every order of calls and failures on a profiler", [](Flags& flags) {
      const auto values = std::make_shared<VerifyFlags>();
      values->job.declare(flags);
      flags.choice("--policy", values->policy, {"safe", "upstream"},
                   "Test profsim's profiler (safe) or PyTorch's (upstream). Default: the file's, or safe");
      for (std::size_t index = 0; index < bound_names.size(); ++index) {
        const BoundName& bound = bound_names[index];
        flags.option(flag_for(bound), values->bounds[index],
                     fmt::format("{} (default: {})", bound.help, Bounds{}.*bound.bound));
      }
      flags.option("--out DIR", values->out,
                   "Write a shortest counterexample for each cause into this folder");
      flags.flag("--promela", values->promela, "Print the profiler as a model for Spin, and search nothing");
      flags.option("--threads", values->thread_count,
                   "Use this many threads, which does not change the result (default: one for each core)");
      flags.format(values->format, {"text", "json"});
      return Subcommand::Run([values] { return run_verify(*values); });
    });

}  // namespace
}  // namespace profsim
