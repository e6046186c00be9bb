#include <fmt/format.h>

#include "findings/audit_rule.hpp"

namespace profsim::rules::missing_trace {
namespace {

std::optional<AuditDetection> detect(const PairFacts& pair) {
  if (pair.real != nullptr) return std::nullopt;
  return AuditDetection{fmt::format("{} lacks the predicted trace of {} (steps {})", pair.whose,
                                    pair.predicted->batches.text(), number_runs(pair.predicted_steps))};
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::error,
    .explanation =
        {.summary = "A predicted trace is not in the folder.",
         .cause = "The run ended early or is still going, the file went elsewhere, or the real job differs "
                  "from the one given to --against.",
         .fix = "Compare the real job's length and schedule with what 'profsim check --show-config' prints."},
    .detect = detect,
};

}  // namespace profsim::rules::missing_trace
