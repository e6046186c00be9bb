#include "profsim/sim.hpp"

#include <iostream>

#include "document/emit.hpp"
#include "document/text_file.hpp"
#include "job/check.hpp"
#include "result/result_tree.hpp"
#include "testing/test_run.hpp"

namespace profsim {
namespace {

Prediction predict(const Job& job) {
  const Check outcome = check(job);
  const Result& result = outcome.result;
  Prediction prediction{.verdict = outcome.verdict(),
                        .trace_count = result.has_endless_traces() ? Schedule::forever : result.trace_count,
                        .json = to_json(check_tree(job, outcome))};
  if (result.failure) prediction.error = name(result.failure->error);
  for (const Trace& trace : result.traces) {
    Prediction::Trace& shown = prediction.traces.emplace_back();
    for (const Span& span : trace.batches.spans) shown.batches.push_back(span.text());
    shown.steps = step_labels(trace);
  }
  for (const Finding& finding : outcome.findings) {
    prediction.findings.push_back(
        {std::string(name(finding.code)), std::string(name(finding.level)), finding.message, finding.help});
  }
  return prediction;
}

}  // namespace

Prediction predict_file(const std::filesystem::path& path, const std::vector<std::string>& settings) {
  return predict(load_job_files({path.string()}, settings, std::cin));
}

Prediction predict_text(std::string_view text, const std::vector<std::string>& settings) {
  const Position origin = Position::in("<text>");
  return predict(load_job({{decode_text(text, origin).text, origin}}, settings));
}

std::vector<std::filesystem::path> find_scenarios(const std::filesystem::path& path) {
  return find_scenario_files({path.string()});
}

ScenarioOutcome test_scenario(const std::filesystem::path& path) {
  ScenarioOutcome outcome;
  for (const TestRun& run : run_scenario_file(path, false)) {
    outcome.verdict = worst(outcome.verdict, run.verdict);
    for (const Problem& problem : run.problems) outcome.report += problem.text() + "\n";
  }
  return outcome;
}

}  // namespace profsim
