#include "document/spelling.hpp"
#include "findings/audit_rule.hpp"

namespace profsim::rules::dropped_records {
namespace {

std::optional<AuditDetection> detect(const FileFacts& file) {
  if (file.trace.dropped_record_count <= 0) return std::nullopt;
  return AuditDetection{"the recorder dropped " + counted(file.trace.dropped_record_count, "record")};
}

}  // namespace

extern const AuditRule audit_rule{
    .level = Level::warning,
    .explanation = {.summary =
                        "profsim's recorder dropped records, so a trace lacks some of its window's work.",
                    .cause =
                        "The recorder has a cap on its memory. Past it, records are counted and not kept.",
                    .fix = "Record fewer steps in each window, or raise the cap."},
    .detect = detect,
};

}  // namespace profsim::rules::dropped_records
