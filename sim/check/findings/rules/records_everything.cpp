#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"

namespace profsim::rules::records_everything {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  constexpr std::int64_t most_harmless_batches = 100;
  const auto& moment = job.result.warnings[StackWarning::default_schedule_overridden];
  if (!moment) return std::nullopt;
  const std::int64_t count = job.result.recorded_batch_count - moment->recorded_batch_count;
  const bool is_endless = job.result.endless && job.result.endless->recorded_batches;
  const Phase phase = moment->last_batch->phase;
  const std::string subject = phase == Phase::sanity || phase == Phase::val
                                  ? "validation and the sanity check together have"
                                  : fmt::format("the {} phase has", name(phase));
  return Detection{fmt::format("{} under 5 batches, so Lightning drops its default schedule {} and records "
                               "{}{} from there on, all held in memory",
                               subject, describe(*moment), job.result.unknown ? "at least " : "",
                               is_endless ? "every batch" : counted(count, "batch", "batches")),
                   "profiler.schedule",
                   is_endless || count > most_harmless_batches ? Level::error : Level::warning};
}

Remedies remedies(const Diagnosis& job) {
  return remedy::in_host_terms(job, {remedy::one_window, remedy::early_window, remedy::skip_validation,
                                     remedy::drop_in, remedy::early_drop_in});
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::error,
    .level_in_words = "error above 100 batches, else warning",
    .explanation =
        {.summary = "Lightning drops its default schedule and records the rest.",
         .cause = "With no schedule given, one phase of under 5 batches (validation and sanity batches count "
                  "together) makes Lightning record every later batch of that Trainer call, in memory, until "
                  "the call ends.",
         .fix = "Pass a schedule of your own, even with the same numbers: Lightning only drops its default."},
    .detect = detect,
    .remedies = remedies,
    .messages = {{"default schedule will be overridden", "default-schedule-overridden"}},
};

}  // namespace profsim::rules::records_everything
