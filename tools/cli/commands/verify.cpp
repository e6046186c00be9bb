#include "search/verify/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "cli/search_flags.hpp"
#include "report/commands/verify_report.hpp"
#include "search/verify/promela.hpp"

namespace profsim {
namespace {

struct VerifyFlags {
  std::array<std::optional<std::int64_t>, bound_names.size()> bounds;
  std::optional<std::int64_t> thread_count;
  std::string policy = "safe";
  std::string out;
  std::string format;
  bool promela = false;
};

std::string flag_for(const BoundName& bound) {
  std::string flag = "--" + std::string(bound.name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

VerifyOptions verify_options(const VerifyFlags& flags) {
  VerifyOptions options{.policy = flags.policy == "safe" ? PolicyKind::safe : PolicyKind::upstream,
                        .thread_count = thread_count_from(flags.thread_count)};
  for (std::size_t index = 0; index < bound_names.size(); ++index) {
    const BoundName& bound = bound_names[index];
    if (!flags.bounds[index]) continue;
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

Verdict run_verify(const VerifyFlags& flags) {
  const VerifyOptions options = verify_options(flags);
  if (flags.promela) {
    print(promela_model(options.policy));
    return Verdict::passed;
  }
  if (!flags.out.empty()) require_folder(flags.out);
  VerifyReport report = verify_with_progress(options);
  if (!flags.out.empty()) write_counterexamples(report.counterexamples, flags.out);
  print(flags.format == "json" ? report.json() : report.text(output_palette()));
  return verdict_of(report.exploration);
}

const Subcommand verify_command(
    "verify", "Explore every state that a policy can reach, within stated bounds", [](Flags& flags) {
      const auto values = std::make_shared<VerifyFlags>();
      flags.choice("--policy", values->policy, {"safe", "upstream"}, "Default: safe");
      for (std::size_t index = 0; index < bound_names.size(); ++index) {
        const BoundName& bound = bound_names[index];
        flags.option(flag_for(bound), values->bounds[index],
                     fmt::format("{} (default: {})", bound.help, Bounds{}.*bound.bound));
      }
      flags.option("--out", values->out, "Write a shortest counterexample for each cause into this folder");
      flags.flag("--promela", values->promela, "Print the policy as a model for Spin, and search nothing");
      flags.option("--threads", values->thread_count, "Default: one for each core. The result is the same");
      flags.format(values->format, {"text", "json"});
      return Subcommand::Run([values] { return run_verify(*values); });
    });

}  // namespace
}  // namespace profsim
