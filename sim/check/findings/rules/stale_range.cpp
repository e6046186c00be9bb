#include <fmt/format.h>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"

namespace profsim::rules::stale_range {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const std::optional<StaleRange>& stale = job.result.stale_range;
  if (!stale || !behaviour_of(job.scenario.stack).stale_range_corrupts) return std::nullopt;
  return Detection{fmt::format("Lightning's range for {} opens in one recording and closes in a later one, "
                               "{}. That writes to freed memory, so the job may segfault",
                               stale->range == RangeKind::epoch ? "the epoch" : "the training batch",
                               describe(stale->moment)),
                   "profiler.schedule"};
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::error,
    .explanation =
        {.summary = "A range opens in one recording and closes in a later one, so the job may segfault.",
         .cause = "Closing a record_function range writes its end time into the recording that it opened in. "
                  "If that was freed and another is running, the write goes to freed memory. Lightning steps "
                  "the profiler while its ranges for the epoch, the batch and the optimizer step are open. "
                  "The crash is random: most such runs finish.",
         .fix = "Keep a second window from being open when the epoch ends, such as by profiling with no "
                "validation, or use profsim.lightning.ScheduledProfiler, which steps outside those ranges."},
    .detect = detect,
    .causes = {{Code::records_everything}},
    .remedies = remedy::for_any_window,
    .messages = {segmentation_fault, segmentation_signal},
};

}  // namespace profsim::rules::stale_range
