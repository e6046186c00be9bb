#include "findings/audit_rule.hpp"

namespace profsim::rules::stale {
namespace {

std::optional<AuditDetection> detect(const FileFacts& file) {
  if (!file.trace.stale) return std::nullopt;
  return AuditDetection{"it is left from an earlier run, so it is not counted"};
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::warning,
    .explanation = {.summary = "A trace is left from an earlier run, and is not compared.",
                    .cause = "Traces carry no id of their run, so this goes by the processes and times in "
                             "them: a later process has written traces to the same folder.",
                    .fix = "Give each run a folder of its own, or remove the old files."},
    .detect = detect,
};

}  // namespace profsim::rules::stale
