#include <fmt/format.h>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"

namespace profsim::rules::mixed_phases {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  if (!job.result.mixed_traces) return std::nullopt;
  return Detection{fmt::format("phases are mixed in {}: the phase changes while the window is open",
                               naming(job.result.mixed_traces, "trace")),
                   "profiler.schedule"};
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "A trace holds batches of more than one phase.",
                    .cause = "The phase changes while a window is open, so averages over the trace mix "
                             "training with evaluation.",
                    .fix = "Keep the window inside one pass, or use profsim.lightning.ScheduledProfiler."},
    .detect = detect,
    .causes = {{Code::records_everything}},
    .remedies = remedy::for_any_window,
};

}  // namespace profsim::rules::mixed_phases
