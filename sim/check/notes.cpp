#include "check/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/limits.hpp"
#include "document/spelling.hpp"
#include "result/host_terms.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/script_survey.hpp"

namespace profsim {
namespace {

void note_late_update(const Result& result, std::vector<std::string>& notes) {
  const auto ends_in_training = [](const Trace& trace) {
    return !trace.cut_by_stop && !trace.batches.empty() && !trace.batches.truncated &&
           trace.batches.spans.back().phase == Phase::train;
  };
  const auto trace = std::ranges::find_if(result.traces, ends_in_training);
  if (trace == result.traces.end()) return;
  notes.push_back(
      fmt::format("Lightning steps the profiler right after training_step, so the backward pass and "
                  "optimizer update of {} fall just outside its trace",
                  trace->batches.spans.back().last().text()));
}

/// What the schedule alone shows, for a job whose length is not known.
void note_first_window(const Scenario& scenario, std::vector<std::string>& notes) {
  const std::optional<ScheduleOptions> options = schedule_options(scenario);
  const bool in_doubt = std::ranges::any_of(scenario.gaps, [](const Gap& gap) {
    return !gap.key.starts_with("trainer.") && !gap.key.starts_with("resume_");
  });
  if (!options || in_doubt || !uses_recorder(scenario) || !scenario.profilers.empty()) return;
  const std::int64_t first =
      options->skip_first + (options->skip_first_wait ? 0 : options->wait) + options->warmup;
  const std::int64_t step_count = first + options->active;
  const ScriptSurvey survey = survey_script(scenario);
  const bool counts_batches = survey.steps && !survey.last_batch_key.empty() &&
                              step_count <= limits::number / survey.batches_per_step;
  notes.push_back(fmt::format(
      "the schedule's first window is its steps {}, counted from 0, so the run needs at least {}",
      LoggedSteps{first, step_count - 1}.text(),
      counts_batches ? counted(step_count * survey.batches_per_step, "batch", "batches") + " on each rank"
                     : counted(step_count, "step")));
}

void note_torchtune_main(const Job& job, std::vector<std::string>& notes) {
  Scenario on_main = job.scenario;
  on_main.stack.torchtune = Version::unreleased();
  if (job.document.find_path("stack.torchtune") != nullptr ||
      batches_per_step(on_main) == batches_per_step(job.scenario))
    return;
  notes.push_back(
      fmt::format("on torchtune's main branch this recipe steps the profiler for each {} instead; --set "
                  "stack.torchtune=main checks that",
                  batches_per_step(on_main) == 1 ? "batch" : "optimizer step"));
}

void note_host_release(const Scenario& scenario, std::vector<std::string>& notes) {
  const auto release = release_of(scenario.host);
  if (release == nullptr || scenario.host == Host::lightning) return;
  const Version& version = scenario.stack.*release;
  const Version known = Stack::newest().*release;
  if (version > known && version != Version::unreleased()) {
    notes.push_back(fmt::format("{} {} is newer than {}, the last release that was checked",
                                name(scenario.host), version.text(), known.text()));
  }
}

}  // namespace

std::vector<std::string> notes_on(const Job& job, const Result& result) {
  const Scenario& scenario = job.scenario;
  std::vector<std::string> notes = version_caveats(scenario.stack, scenario.host == Host::lightning);
  note_host_release(scenario, notes);
  notes.insert(notes.end(), job.notes.begin(), job.notes.end());
  if (!profiling_is_on(scenario)) return notes;
  note_torchtune_main(job, notes);
  if (!uses_recorder(scenario)) {
    notes.push_back(
        fmt::format("the {} profiler only times Lightning's hooks: it has no schedule and writes no trace",
                    name(scenario.profiler.kind)));
  }
  if (result.unknown && result.unknown->kind == Unknown::Kind::missing_fact)
    note_first_window(scenario, notes);
  if (scenario.host == Host::torchtune && !scenario.torchtune.recipe && !result.unknown) {
    notes.emplace_back(
        "the recipe is not given; this holds for all but the lora_dpo recipes, which have no profiler, and "
        "PPO and GRPO");
  }
  if (uses_lightning_wrapper(scenario) && scenario.ranks > 1 && result.trace_count > 0) {
    notes.emplace_back(
        "Lightning names files by the local rank, so on several nodes with one disk, traces differ only by "
        "their time");
  }
  if (uses_lightning_wrapper(scenario)) note_late_update(result, notes);
  return notes;
}

std::string describe_basis(const Job& job) {
  const Scenario& scenario = job.scenario;
  const auto version_of = [&job](std::string_view package, const Version& version) {
    const bool given = job.document.find_path(fmt::format("stack.{}", folded(package))) != nullptr;
    return fmt::format("{} {}{}", package, version.text(), given ? "" : " (assumed)");
  };
  std::string versions = version_of("torch", scenario.stack.torch);
  if (const auto release = release_of(scenario.host)) {
    versions += ", " + version_of(scenario.host == Host::lightning ? "Lightning" : name(scenario.host),
                                  scenario.stack.*release);
  }
  return fmt::format(
      "{} host, {} policy, {}; {}", name(scenario.host), name(scenario.profiler.policy), versions,
      host_evidence(scenario.host) == "run" ? "host checked against real runs"
                                            : "host read from its source and replayed on real torch");
}

}  // namespace profsim
