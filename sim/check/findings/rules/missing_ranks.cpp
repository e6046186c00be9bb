#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/audit_rule.hpp"

namespace profsim::rules::missing_ranks {
namespace {

std::optional<AuditDetection> detect(const FolderFacts& folder) {
  if (folder.missing_ranks.empty()) return std::nullopt;
  return AuditDetection{fmt::format("of {}, there is no trace from {}", counted(folder.rank_count, "rank"),
                                    number_runs(folder.missing_ranks))};
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::error,
    .explanation = {.summary = "A rank has no trace, and the job does not leave it out.",
                    .cause = "Every rank below the traces' world size, the job's ranks or the highest rank "
                             "seen should have one. A rank may have died, written to its own node's disk, or "
                             "had its file replaced by another rank's.",
                    .fix = "Gather every node's files in one folder. If only some ranks profile, pass the "
                           "job with --against."},
    .detect = detect,
};

}  // namespace profsim::rules::missing_ranks
