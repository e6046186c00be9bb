#include "findings/wording.hpp"

#include <fmt/format.h>

#include "document/spelling.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {

std::string describe(const Moment& moment) {
  return moment.last_batch ? "after " + moment.last_batch->text() : "before the first batch";
}

std::string counted(const Tally& tally, std::string_view noun) {
  return tally.is_endless ? fmt::format("endless {}s", noun) : counted(tally.count, noun);
}

std::string counted_traces(const Result& result) {
  return result.has_endless_traces() ? "endless traces" : counted(result.trace_count, "trace");
}

std::string naming(const Tally& tally, std::string_view noun) {
  const std::string batches = tally.first.batches.text();
  return tally.count == 1 ? fmt::format("a {} ({})", noun, batches)
                          : fmt::format("{} (the first: {})", counted(tally, noun), batches);
}

std::string size_message(const Diagnosis& job, const Tally& traces, std::string_view comparison,
                         std::string_view why) {
  return fmt::format("{} than the {} that active asks for went into {}: {}", comparison,
                     counted(*window_batch_count(job.scenario, traces.first.batches.holds(Phase::train)),
                             "batch", "batches"),
                     naming(traces, "trace"),
                     job.has(Code::records_everything) ? "the schedule is no longer followed" : why);
}

}  // namespace profsim
