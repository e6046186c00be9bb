#include "findings/fixes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"
#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/simulate.hpp"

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
    text = fmt::format("{} ({})", counted_traces(result), joined(traces, "; "));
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
  const bool ended_early = !result.is_conclusive() && result.failure;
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

std::optional<Trial> best_cure(Code code, const Remedies& remedies, const Scenario& scenario,
                               const Result& result, const Findings& findings, const Dialect& dialect) {
  std::optional<Trial> best;
  int least = 0;
  for (const Remedy& remedy : remedies) {
    Trial trial{remedy.advice, scenario};
    try {
      remedy.apply(trial.scenario, result);
    } catch (const std::invalid_argument&) {
      continue;  // it builds on a schedule that is invalid
    } catch (const BadInput&) {
      continue;  // or it takes a number past the limit
    }
    if (trial.scenario == scenario || !dialect.can_write(scenario, trial.scenario)) continue;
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

/// A safe profiler turns many faults into warnings, so it counts as a cure only if it then delivers.
std::optional<Trial> safe_cure(Code code, const Scenario& scenario, const Result& result,
                               const Findings& findings, const Dialect& dialect) {
  std::optional<Trial> cure =
      best_cure(code, remedy::safe_replacements(scenario), scenario, result, findings, dialect);
  const bool delivers = cure && cure->result.is_conclusive() && !cure->result.failure &&
                        cure->result.recorded_batch_count > 0 &&
                        std::ranges::count(cure->findings, Level::error, &Finding::level) == 0;
  return delivers ? std::move(cure) : std::nullopt;
}

}  // namespace

std::vector<std::string> settings_for(const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  Node new_tree = scenario_tree(after);
  const RegisteredHost& host = host_of(after);
  for (const Key& key : host.all_keys) {
    const bool goes_away = key.options.reset_by_name && old_tree.find_path(key.path) != nullptr &&
                           new_tree.find_path(key.path) == nullptr;
    // A schedule also goes away when it moves into the host's own keys.
    if (goes_away && key.field->is_default(after))
      set_path(new_tree, key.path, key.default_value(host.blank));
  }
  return settings_between(old_tree, new_tree);
}

void offer_fixes(const Scenario& scenario, const Result& result, Findings& findings, const Dialect& dialect) {
  for (Finding& finding : findings) {
    if (finding.caused_by) continue;
    const std::optional<Trial> cure =
        best_cure(finding.code, rule_of(finding.code).remedies({scenario, result}), scenario, result,
                  findings, dialect);
    const std::optional<Trial> safe = safe_cure(finding.code, scenario, result, findings, dialect);
    std::vector<std::string> offers;
    for (const std::optional<Trial>* trial : {&cure, &safe}) {
      if (*trial) offers.push_back(fmt::format("{}. Simulated: {}", (*trial)->advice, outcome_of(**trial)));
    }
    finding.help =
        offers.empty()
            ? fmt::format("none of the changes that were simulated cures this; see 'profsim explain {}'",
                          name(finding.code))
            : joined(offers, ". Or ");
    if (!cure) continue;
    finding.fix = settings_for(scenario, cure->scenario);
    finding.paste = dialect.write(scenario, cure->scenario);
    const bool lacked_schedule =
        finding.code == Code::ignored_argument || result.fails_with(JobError::schedule_not_callable);
    if (lacked_schedule && dialect.write_without_drop_in != nullptr && !finding.paste.empty() &&
        cure->scenario.profiler.policy != scenario.profiler.policy) {
      finding.alternative = dialect.write_without_drop_in(cure->scenario);
    }
  }
  for (Finding& finding : findings) {
    if (!finding.caused_by) continue;
    const Finding& cause = *find_code(findings, *finding.caused_by);
    finding.help = fmt::format("this follows from {}: {}", name(cause.code), cause.help);
  }
}

}  // namespace profsim
