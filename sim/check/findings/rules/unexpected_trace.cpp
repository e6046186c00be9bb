#include <fmt/format.h>

#include "findings/audit_rule.hpp"

namespace profsim::rules::unexpected_trace {
namespace {

std::optional<AuditDetection> detect(const PairFacts& pair) {
  if (pair.predicted != nullptr) return std::nullopt;
  return AuditDetection{
      fmt::format("it holds steps {}, and was not predicted", number_runs(pair.real->steps))};
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::error,
    .explanation =
        {.summary = "The folder holds a trace that was not predicted.",
         .cause = "The real run was longer or had more windows than the job given to --against, or another "
                  "run wrote to the same folder.",
         .fix = "Compare the real job's length and schedule with what 'profsim check --show-config' prints."},
    .detect = detect,
};

}  // namespace profsim::rules::unexpected_trace
