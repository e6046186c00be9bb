#include "findings/fixes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/snippet.hpp"
#include "document/overlay.hpp"
#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "findings/rule.hpp"
#include "result/simulate.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/scenario_tree.hpp"

namespace profsim {
namespace {

// For each trial, so that trying them all stays quick beside the job's own budget.
constexpr std::int64_t trial_budget = 1'000'000;

struct Trial {
  std::string_view advice;
  Scenario scenario;
  Result result;
  Findings findings;
};

std::string outcome_of(const Trial& trial) {
  const Result& result = trial.result;
  if (result.unknown) return "the job gets past this, as far as its facts are known";
  std::vector<std::string> traces;
  for (const Trace& trace : result.traces) {
    traces.push_back(traces.size() < 3 ? trace.batches.text() : "...");
    if (traces.size() > 3) break;
  }
  std::string text = "this goes away";
  if (!traces.empty()) {
    text = fmt::format("{} ({})", counted(result.trace_count, "trace"), joined(traces, "; "));
  } else if (result.summary && !result.summary->empty()) {
    text = "a summary of " + result.summary->text();
  }
  std::vector<std::string_view> left;
  for (const Finding& finding : trial.findings) {
    if (!finding.caused_by) left.push_back(name(finding.code));
  }
  return left.empty() ? text : text + ", with " + joined(left) + " left to see to";
}

/// How many findings the trial adds, with an error worth many warnings; nothing if it is no cure.
std::optional<int> side_effects(const Trial& trial, Code code, const Result& result,
                                const Findings& findings) {
  const bool over_budget = trial.result.unknown && trial.result.unknown->kind == Unknown::Kind::over_budget;
  // A job that failed in its set-up had no chance to show its other faults, and a cure may bare another
  // failure.
  const bool ended_early = !Diagnosis{trial.scenario, result}.is_conclusive() && result.failure;
  const bool fails_anew = code == Code::job_fails && trial.result.failure && ended_early &&
                          trial.result.failure->cause != result.failure->cause;
  const bool hid_errors = ended_early || rule_of(code).hides_other_findings;
  if (over_budget || (find_code(trial.findings, code) != nullptr && !fails_anew)) return std::nullopt;
  int weight = fails_anew ? 100 : 0;
  for (const Finding& finding : trial.findings) {
    const Finding* old = find_code(findings, finding.code);
    if (old != nullptr && old->caused_by != code) continue;
    if (old == nullptr && finding.level == Level::error && !hid_errors) return std::nullopt;
    weight += finding.level == Level::error ? 10 : 1;
  }
  return weight;
}

std::optional<Trial> best_cure(Code code, const Scenario& scenario, const Result& result,
                               const Findings& findings, Dialect dialect) {
  std::optional<Trial> best;
  int least = 0;
  for (const Remedy& remedy : rule_of(code).remedies({scenario, result})) {
    Trial trial{remedy.advice, scenario};
    try {
      remedy.apply(trial.scenario, result);
    } catch (const std::invalid_argument&) {
      continue;  // it builds on a schedule that is invalid
    } catch (const BadInput&) {
      continue;  // or it takes a number past the limit
    }
    if (trial.scenario == scenario || !can_write(dialect, scenario, trial.scenario)) continue;
    trial.result = simulate(trial.scenario, {.budget = trial_budget});
    trial.findings = diagnose(trial.scenario, trial.result);
    const std::optional<int> weight = side_effects(trial, code, result, findings);
    if (!weight || (best && *weight >= least)) continue;
    best = std::move(trial);
    least = *weight;
    if (least == 0) break;
  }
  return best;
}

}  // namespace

std::vector<std::string> settings_for(const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  Node new_tree = scenario_tree(after);
  // For these keys null means None, so going back to the default has to be spelled out.
  const auto spell_out = [&](std::string_view section, std::string_view key, const Node& standard) {
    const std::string path = fmt::format("{}.{}", section, key);
    if (old_tree.find_path(path) == nullptr || new_tree.find_path(path) != nullptr) return;
    (new_tree.find(section) != nullptr ? *new_tree.find(section) : new_tree.set(section, Node::map()))
        .set(key, standard);
  };
  if (!has_schedule_keys(after.host)) spell_out("profiler", "schedule", Node::string("default"));
  spell_out("profiler", "handler", Node::string("default"));
  spell_out("trainer", "check_val_every_n_epoch", Node::number(1));
  spell_out("loop", "step_call", Node::string("after"));  // clearer than null
  return settings_between(old_tree, new_tree);
}

void offer_fixes(const Scenario& scenario, const Result& result, Findings& findings, Dialect dialect) {
  for (Finding& finding : findings) {
    if (finding.caused_by) continue;
    const std::optional<Trial> cure = best_cure(finding.code, scenario, result, findings, dialect);
    finding.help =
        cure ? fmt::format("{}. Simulated: {}", cure->advice, outcome_of(*cure))
             : fmt::format("none of the changes that were simulated cures this; see 'profsim explain {}'",
                           name(finding.code));
    if (!cure) continue;
    finding.fix = settings_for(scenario, cure->scenario);
    finding.paste = config_snippet(dialect, scenario, cure->scenario);
    const bool lacked_schedule =
        finding.code == Code::ignored_argument || result.fails_with(JobError::schedule_not_callable);
    if (lacked_schedule && !finding.paste.empty() &&
        cure->scenario.profiler.policy != scenario.profiler.policy) {
      finding.alternative = stock_profiler_snippet(dialect, cure->scenario);
    }
  }
  for (Finding& finding : findings) {
    if (!finding.caused_by) continue;
    const Finding& cause = *find_code(findings, *finding.caused_by);
    finding.help = fmt::format("this follows from {}: {}", name(cause.code), cause.help);
  }
}

}  // namespace profsim
