#include "search/verify/verify.hpp"

#include "search/counterexamples/workers.hpp"
#include "search/verify/script_search.hpp"
#include "search/verify/trainer_jobs.hpp"
#include "world/profilers/profiler_type.hpp"

namespace profsim {
namespace {

/// Adds the parts up in order, so that the number of threads changes nothing.
template <class Task, class Explore>
Exploration explore_each(const std::vector<Task>& tasks, const VerifyOptions& options, Explore explore) {
  std::vector<Exploration> parts(tasks.size());
  run_tasks(tasks.size(), options.thread_count, [&](std::size_t turn) {
    const std::size_t index = tasks.size() - 1 - turn;  // the largest come last, and should start first
    parts[index] = explore(tasks[index], options.bounds, options.subject);
  });
  Exploration total;
  for (const Exploration& part : parts) total.add(part);
  return total;
}

/// The safe policy ignores the handler.
std::vector<Handler> handlers_for(PolicyKind policy) {
  if (profiler_type(policy).model.output.names_own_files) return {Handler::not_passed};
  return {Handler::tensorboard, Handler::fixed_path, Handler::uncalled, Handler::none};
}

}  // namespace

Exploration verify_numbered_schedules(const VerifyOptions& options) {
  std::vector<SearchedProfiler> profilers;
  for (const ScheduleSpec& schedule : options.bounds.numbered_schedules()) {
    profilers.push_back(
        {{.policy = options.policy, .schedule = schedule, .handler = handlers_for(options.policy).front()}});
  }
  return explore_each(profilers, options, search_scripts);
}

Exploration verify_custom_schedules(const VerifyOptions& options) {
  std::vector<SearchedProfiler> profilers;
  for (const int action_count : {3, 4}) {
    for (const Handler handler : handlers_for(options.policy)) {
      profilers.push_back({{.policy = options.policy, .handler = handler}, ActionPairs(action_count)});
    }
  }
  return explore_each(profilers, options, search_scripts);
}

Exploration verify_trainer_jobs(const VerifyOptions& options) {
  std::vector<ProfilerSpec> profilers{{.policy = options.policy},
                                      {.policy = options.policy, .schedule = {ScheduleSpec::Kind::none}}};
  for (const ScheduleSpec& schedule : options.bounds.numbered_schedules()) {
    profilers.push_back({.policy = options.policy, .schedule = schedule});
  }
  return explore_each(profilers, options, run_trainer_jobs);
}

std::vector<Counterexample> counterexamples_of(const Exploration& exploration) {
  std::vector<Counterexample> examples;
  examples.reserve(exploration.shortest.size());
  for (const auto& [violation, scenario] : exploration.shortest) examples.push_back({violation, scenario});
  return examples;
}

Verdict verdict_of(const Exploration& exploration) {
  if (!exploration.shortest.empty()) return Verdict::failed;
  return exploration.closed && exploration.unconfirmed.empty() ? Verdict::passed : Verdict::cannot_tell;
}

}  // namespace profsim
