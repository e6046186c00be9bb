#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::ignored_call {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const bool can_export = job.scenario.profiler.on_trace_ready || job.script.creates;
  const std::array<std::pair<Call, std::string_view>, 4> reasons{{
      {Call::start, "start() while it is running"},
      {Call::step, "step() while it is stopped"},
      {Call::stop, "stop() while it is stopped"},
      {Call::export_chrome_trace, can_export ? "an export before any window has ended"
                                             : "export_chrome_trace(), since it writes its own files"},
  }};
  std::vector<std::string> clauses;
  for (const auto& [call, reason] : reasons) {
    const std::int64_t count = job.result.ignored_call_counts[call];
    if (count > 0) clauses.push_back(fmt::format("{} of {}", counted(count, "call"), reason));
  }
  if (clauses.empty()) return std::nullopt;
  return Detection{"the profiler ignores " + joined(clauses, "; "),
                   runs_script(job.scenario) ? "script" : "loop.then"};
}

Remedies remedies(const Diagnosis& job) {
  return remedy::in_host_terms(job, {remedy::no_export, remedy::ordered_calls});
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "The safe profiler ignores a call that is out of place.",
                    .cause = "A second start(), or step() or stop() while stopped, does nothing. It writes "
                             "its own files, so an export does nothing either.",
                    .fix = "Remove the call."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::ignored_call
