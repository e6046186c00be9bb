#include <fmt/format.h>

#include "findings/audit_rule.hpp"

namespace profsim::rules::different_trace {
namespace {

std::optional<AuditDetection> detect(const PairFacts& pair) {
  if (pair.real == nullptr || pair.predicted == nullptr) return std::nullopt;
  const TraceFacts& real = *pair.real;
  const BatchList& predicted = pair.predicted->batches;
  if (real.steps.empty() && !pair.predicted_steps.empty()) {
    return AuditDetection{
        fmt::format("it has no step labels, and steps {} were predicted", number_runs(pair.predicted_steps))};
  }
  if (real.steps != pair.predicted_steps)
    return AuditDetection{fmt::format("it holds steps {}, and {} were predicted", number_runs(real.steps),
                                      number_runs(pair.predicted_steps))};
  const bool marked = !real.batches.empty() && !real.batches.truncated && !predicted.truncated;
  if ((marked && real.batches.spans != predicted.spans) ||
      (real.state == FileState::empty && !predicted.empty())) {
    return AuditDetection{
        fmt::format("it holds {}, and {} was predicted", real.batches.text(), predicted.text())};
  }
  for (const Phase phase : real.phases) {
    // Lightning runs its sanity batches through validation_step.
    if (predicted.holds(phase) || (phase == Phase::val && predicted.holds(Phase::sanity))) continue;
    return AuditDetection{
        fmt::format("it holds {} batches, and {} was predicted", name(phase), predicted.text())};
  }
  return std::nullopt;
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::error,
    .explanation = {.summary = "A trace holds other steps, batches or phases than were predicted.",
                    .cause = "The real job's schedule, resume point or releases differ from those of the job "
                             "given to --against.",
                    .fix = "Compare them with what 'profsim check --show-config' prints."},
    .detect = detect,
};

}  // namespace profsim::rules::different_trace
