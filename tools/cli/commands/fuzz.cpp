#include "search/fuzz/fuzz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <random>

#include "cli/job_flags.hpp"
#include "cli/search_flags.hpp"
#include "document/quoting.hpp"
#include "document/values.hpp"
#include "job/check.hpp"
#include "report/commands/fuzz_report.hpp"
#include "report/escape.hpp"
#include "search/fuzz/any_job.hpp"
#include "search/fuzz/users_job.hpp"

namespace profsim {
namespace {

struct FuzzFlags {
  JobFlags job;
  std::optional<std::int64_t> seed;
  std::optional<std::int64_t> case_count;
  std::optional<double> seconds;
  std::optional<std::int64_t> thread_count;
  std::string policy;
  std::string out;
  std::string format;
};

std::string replay_command(const FuzzFlags& flags, const FuzzReport& report) {
  std::string text = "profsim fuzz";
  for (const std::string& file : flags.job.files) text += " " + shell_word(file);
  for (const std::string& setting : flags.job.settings) {
    const bool is_programs = setting.starts_with("env.") || setting.starts_with("values.");
    text += " --set " + shell_word(is_programs ? shown_word(setting) : without_credentials(setting));
  }
  if (!flags.job.host.empty()) text += " --host " + flags.job.host;
  text += fmt::format(" --policy {} --seed {} --cases {}", name(report.policy), report.seed,
                      report.outcome.case_count);
  // The job's own flags may hold a secret.
  return trailing_arguments().empty() ? text : text + " -- YOUR_FLAGS";
}

UsersJob read_users_job(const FuzzFlags& flags) {
  std::vector<Source> sources;
  for (const std::string& file : flags.job.files) {
    std::vector<Source> documents = read_sources(file, std::cin);
    if (documents.size() > 1)
      throw BadInput(Position::in(file), "this holds several scenarios, and fuzz varies one");
    sources.push_back(std::move(documents.front()));
  }
  std::vector<std::string> settings = flags.job.settings;
  if (!flags.policy.empty()) settings.push_back("profiler.policy=" + flags.policy);
  return UsersJob(load_ranged_job(sources, settings, flags.job.launch()));
}

FuzzOutcome fuzz_with_progress(const Cases& cases, const FuzzFlags& flags, std::int64_t seed) {
  const Stopwatch stopwatch;
  const ProgressLine line;
  double shown_at = 0;
  FuzzOptions options{static_cast<std::uint64_t>(seed),
                      flags.case_count.value_or(flags.seconds ? Schedule::forever : cases.usual_case_count()),
                      thread_count_from(flags.thread_count)};
  options.carry_on = [&](std::int64_t count) {
    const double now = stopwatch.seconds();
    if (now > shown_at + 0.1) {
      shown_at = now;
      const std::string total =
          options.case_count == Schedule::forever ? "" : " of " + grouped(options.case_count);
      line.show(fmt::format("{}{} cases, {:.0f} s; Ctrl-C stops and reports", grouped(count), total, now));
    }
    return !was_interrupted() && (!flags.seconds || now < *flags.seconds);
  };
  catch_interrupt();
  return fuzz(cases, options);
}

Verdict run_fuzz(const FuzzFlags& flags) {
  if (flags.case_count) flag_within("--cases", *flags.case_count, 0, limits::number);
  if (flags.seconds && !(*flags.seconds > 0)) throw InputError("--time must be more than 0 seconds");
  const JobFlags& named = flags.job;
  const bool names_job =
      !named.files.empty() || !named.settings.empty() || !named.host.empty() || !trailing_arguments().empty();
  FuzzReport report{.seed = flags.seed ? *flags.seed : std::random_device()(), .of_users_job = names_job};
  std::unique_ptr<Cases> cases =
      std::make_unique<AnyJob>(flags.policy == "safe" ? PolicyKind::safe : PolicyKind::upstream);
  if (report.of_users_job) {
    auto job = std::make_unique<UsersJob>(read_users_job(flags));
    if (job->unknown() && job->unknown()->kind != Unknown::Kind::not_modelled) {
      const std::string reason = describe(*job->unknown());
      print(flags.format == "json" ? cannot_fuzz_json(reason) : wrapped("cannot tell: ", reason, 2));
      return Verdict::cannot_tell;
    }
    report.variations = job->variations();
    cases = std::move(job);
  }
  if (!flags.out.empty()) require_folder(flags.out);

  const Stopwatch stopwatch;
  report.outcome = fuzz_with_progress(*cases, flags, report.seed);
  report.seconds = stopwatch.seconds();
  report.policy = cases->policy();
  report.replay = replay_command(flags, report);
  write_counterexamples(report.outcome.counterexamples, flags.out.empty() ? "profsim-found" : flags.out);
  print(flags.format == "json" ? report.json() : report.text(output_palette()));
  return report.verdict();
}

const Subcommand fuzz_command(
    "fuzz", Task::test_a_schedule, "Try random stops, errors and resumes, and save those that go wrong",
    [](Flags& flags) {
      const auto values = std::make_shared<FuzzFlags>();
      values->job.declare(flags);
      flags.option("--seed", values->seed, "The same seed gives the same cases (default: random)");
      flags.option("--cases", values->case_count, "How many cases to run (default: about a second's worth)");
      flags.option("--time", values->seconds, "Stop after this many seconds");
      flags.choice(
          "--policy", values->policy, {"upstream", "safe"},
          "Test PyTorch's profiler (upstream) or profsim's (safe). Default: the file's, or upstream");
      flags.option("--out DIR", values->out,
                   "The folder for the cases that go wrong (default: profsim-found)");
      flags.option("--threads", values->thread_count,
                   "Use this many threads, which does not change the result (default: one for each core)");
      flags.format(values->format, {"text", "json"});
      return Subcommand::Run([values] { return run_fuzz(*values); });
    });

}  // namespace
}  // namespace profsim
