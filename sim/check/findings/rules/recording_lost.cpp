#include <fmt/format.h>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"

namespace profsim::rules::recording_lost {
namespace {

Detection loss(const Tally& recordings, std::string_view why, std::string key) {
  return {fmt::format("no file gets {}: {}", naming(recordings, "recording"), why), std::move(key)};
}

bool is_dropped_by_schedule(const Diagnosis& job) { return job.result.dropped_by_schedule.count > 0; }

std::optional<Detection> detect(const Diagnosis& job) {
  const Result& result = job.result;
  if (result.dropped_by_schedule)
    return loss(result.dropped_by_schedule, "PyTorch discards a recording that leaves RECORD without saving",
                "profiler.schedule");
  if (result.left_open)
    return loss(result.left_open, "the job ends with the profiler still recording", "profiler");
  if (result.lost_to_fault) return loss(result.lost_to_fault, "the device or the write fails", "faults");
  if (!result.never_written || result.trace_count == 0 || result.failure || result.unknown)
    return std::nullopt;
  return loss(result.never_written, "no handler saves each cycle, and an export writes only the last",
              "profiler.handler");
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "Batches are recorded but reach no file.",
                    .cause =
                        "The schedule leaves RECORD without saving; or the job ends while recording, as when "
                        "a batch throws under Lightning (its destructor may still write the window, but need "
                        "not); or only the last cycle is exported; or the device or the write fails.",
                    .fix = "Save each cycle with a handler, and end the window before the job ends."},
    .detect = detect,
    .causes = {{Code::incorrect_schedule, is_dropped_by_schedule}, {Code::no_trace}, {Code::never_stopped}},
    .remedies = remedy::for_lost_batches,
    .messages = {{"RECORD followed by NONE"}, {"RECORD followed by WARMUP"}},
};

}  // namespace profsim::rules::recording_lost
