#include "check/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/diagnose.hpp"
#include "findings/fixes.hpp"
#include "result/result_tree.hpp"
#include "result/simulate.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/scenario_tree.hpp"

namespace profsim {
namespace {

constexpr int result_format = 1;

std::vector<std::string> notes_on(const Scenario& scenario, const Result& result) {
  std::vector<std::string> notes = version_caveats(scenario.stack, scenario.host == Host::lightning);
  if (!uses_recorder(scenario)) {
    notes.push_back(
        fmt::format("the {} profiler only times Lightning's hooks: it has no schedule and writes no trace",
                    name(scenario.profiler.kind)));
  }
  if (!uses_lightning_wrapper(scenario)) return notes;
  const auto ends_in_training = [](const Trace& trace) {
    return !trace.cut_by_stop && !trace.batches.empty() && !trace.batches.truncated &&
           trace.batches.spans.back().phase == Phase::train;
  };
  if (const auto trace = std::ranges::find_if(result.traces, ends_in_training);
      trace != result.traces.end()) {
    notes.push_back(
        fmt::format("Lightning steps the profiler right after training_step, so the backward pass and "
                    "optimizer update of {} fall just outside its trace",
                    trace->batches.spans.back().last().text()));
  }
  return notes;
}

Node finding_node(const Finding& finding) {
  Node node = Node::map();
  node.set("code", name_node(finding.code));
  node.set("level", name_node(finding.level));
  node.set("message", Node::string(finding.message));
  node.set("help", Node::string(finding.help));
  if (!finding.fix.empty()) node.set("fix", list_of(finding.fix, Node::string));
  if (finding.caused_by) node.set("caused_by", name_node(*finding.caused_by));
  node.set("file", Node::string(finding.position.file()));
  node.set("line", Node::number(finding.position.line));
  node.set("column", Node::number(finding.position.column));
  return node;
}

}  // namespace

Verdict Check::verdict(bool strict) const {
  const auto fails = [strict](const Finding& finding) { return strict || finding.level == Level::error; };
  if (std::ranges::any_of(findings, fails)) return Verdict::failed;
  return result.unknown ? Verdict::cannot_tell : Verdict::passed;
}

Check check(const Job& job) {
  Check outcome{simulate(job.scenario)};
  outcome.findings = diagnose(job.scenario, outcome.result);
  offer_fixes(job.scenario, outcome.result, outcome.findings);
  for (Finding& finding : outcome.findings) finding.position = position_of(job.document, finding.key);
  outcome.notes = notes_on(job.scenario, outcome.result);
  return outcome;
}

std::string describe(const Unknown& unknown) {
  switch (unknown.kind) {
    case Unknown::Kind::missing_fact:
      return fmt::format("this depends on {}; supply it with --set {}=...", unknown.reason, unknown.key);
    case Unknown::Kind::over_budget:
      return unknown.reason + "; give it an end (repeat, max_epochs or max_steps), or check a shorter run";
    case Unknown::Kind::not_modelled: break;
  }
  return unknown.reason;
}

Node check_tree(const Job& job, const Check& check) {
  Node tree = Node::map();
  tree.set("format", Node::number(result_format));
  if (!job.scenario.name.empty()) tree.set("name", Node::string(job.scenario.name));
  for (Node& field : result_tree(check.result, TraceForm::packed).items) tree.push_back(std::move(field));
  if (const std::optional<Unknown>& unknown = check.result.unknown) {
    tree.set("trace_count", Node());
    Node& node = tree.set("cannot_tell", Node::map());
    node.set("message", Node::string(describe(*unknown)));
    if (unknown->kind == Unknown::Kind::missing_fact) node.set("set", Node::string(unknown->key));
  }
  tree.set("findings", list_of(check.findings, finding_node));
  tree.set("notes", list_of(check.notes, Node::string));
  return tree;
}

}  // namespace profsim
