#include "findings/call_edits.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"

namespace profsim::rules::nested_profiler {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  if (!job.result.profilers_nested) return std::nullopt;
  return Detection{"this profiler is turned on " + describe(job.result.failure_moment) +
                       ", while another is warming up or recording. A process has only one recorder",
                   job.key_of_failure()};
}

Remedies remedies(const Diagnosis& /*job*/) {
  return {{"keep one profiler, and mark the inner part with record_function", edit::keep_first_profiler}};
}

}  // namespace

extern const Rule rule{
    .since = 2,
    .level = Level::error,
    .explanation = {.summary = "A second profiler is turned on inside the first.",
                    .cause = "All profile objects in a process share one recorder. The inner one takes it "
                             "over and ends it, and the outer one then usually segfaults. While the outer "
                             "one only waits, an inner one is harmless.",
                    .fix = "Keep one profiler, and mark the inner part with torch.profiler.record_function; "
                           "or run the two in turn."},
    .detect = detect,
    .remedies = remedies,
    .messages = {{"Cancelling current trace request in order to start higher priority"},
                 {.text = "disableProfiler called but no active profiling session", .is_proof = false},
                 {.text = "Profiler is already enabled", .is_proof = false},
                 {.text = "Can't disable Kineto profiler", .is_proof = false},
                 segmentation_fault,
                 segmentation_signal},
};

}  // namespace profsim::rules::nested_profiler
