#include "findings/audit_rule.hpp"

namespace profsim::rules::damaged {
namespace {

std::optional<AuditDetection> detect(const FileFacts& file) {
  if (file.trace.state != FileState::damaged) return std::nullopt;
  return AuditDetection{file.trace.fault};
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::error,
    .explanation = {.summary = "A trace cannot be read, or is not valid JSON or gzip.",
                    .cause = "The message gives the fault. Several processes that write one path can leave "
                             "such a file. What came before the fault is still reported.",
                    .fix = "Give each rank a file name of its own, and record again."},
    .detect = detect,
};

}  // namespace profsim::rules::damaged
