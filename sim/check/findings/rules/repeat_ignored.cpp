#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::repeat_ignored {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const std::optional<std::int64_t>& repeat = job.scenario.profiler.schedule.repeat;
  if (!profiler_model(job.scenario).counting.stops_at_first_save || repeat.value_or(1) == 1 ||
      !job.result.is_conclusive())
    return std::nullopt;
  const ScheduleOptions options = *schedule_options(job.scenario);
  const std::int64_t second_window = options.skip_first + (options.skip_first_wait ? 1 : 2) * options.wait +
                                     2 * options.warmup + options.active;
  for (const Phase phase : data_phases) {
    if (job.result.longest_call[phase] <= second_window) continue;
    return Detection{fmt::format("repeat is {}, but Lightning stops profiling a phase at its first save, so "
                                 "the window that is due at {} step {}, and any after it, never opens",
                                 *repeat, name(phase), grouped(second_window)),
                     "profiler.schedule.repeat"};
  }
  return std::nullopt;
}

Remedies remedies(const Diagnosis& /*job*/) { return {remedy::drop_in}; }

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "Lightning records one window for each phase, whatever repeat says.",
                    .cause = "Its schedule wrapper marks a phase as finished at the first RECORD_AND_SAVE, "
                             "until the Trainer call ends.",
                    .fix = "No schedule avoids this. Use profsim.lightning.ScheduledProfiler, or settle for "
                           "one longer window."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::repeat_ignored
