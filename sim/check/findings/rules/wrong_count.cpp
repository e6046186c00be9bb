#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/audit_rule.hpp"

namespace profsim::rules::wrong_count {
namespace {

std::optional<AuditDetection> detect(const RankFacts& rank) {
  // Where the prediction lists every trace, each difference is named by itself.
  if (rank.predicted.trace_count <= std::ssize(rank.predicted.traces) ||
      rank.trace_count == rank.predicted.trace_count)
    return std::nullopt;
  return AuditDetection{fmt::format("{} has {}, and {} were predicted", rank.whose,
                                    counted(rank.trace_count, "trace"), grouped(rank.predicted.trace_count))};
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::error,
    .explanation = {.summary = "Over 1,000 traces are predicted, and a rank has another number.",
                    .cause = "Only the first 1,000 are compared one by one. The rest are counted.",
                    .fix = "Check that the job given to --against has the length of the real run, and that "
                           "the run has ended."},
    .detect = detect,
};

}  // namespace profsim::rules::wrong_count
