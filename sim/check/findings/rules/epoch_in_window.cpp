#include <fmt/format.h>

#include <algorithm>

#include "findings/edits.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/windows.hpp"
#include "hosts/terms.hpp"

namespace profsim::rules::epoch_in_window {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const auto crossing = std::ranges::find_if(job.result.traces, [](const Trace& trace) {
    return is_all_training(trace) && trace.first_place->epoch != trace.last_place->epoch;
  });
  if (crossing == job.result.traces.end() || !(job.follows_schedule() || places_own_window(job.scenario)))
    return std::nullopt;
  return Detection{fmt::format("epoch {} ends inside the window of {}, so that trace also holds the "
                               "end-of-epoch work and the loader's restart",
                               crossing->first_place->epoch, crossing->batches.text()),
                   "profiler.schedule"};
}

Remedies remedies(const Diagnosis& job) {
  if (places_own_window(job.scenario)) return remedy::for_any_window(job);
  Remedies moves = remedy::window_moves();
  moves.push_back({"use profsim.lightning.ScheduledProfiler, with a later window",
                   edit::with_drop_in<edit::delay_by_window>});
  return moves;
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "An epoch ends inside a window.",
                    .cause = "The schedule runs on across epochs, so the trace also holds the end-of-epoch "
                             "hooks, any checkpoint, and the start of the loader's workers.",
                    .fix = "Keep the window inside one epoch."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::epoch_in_window
