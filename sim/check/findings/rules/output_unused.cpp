#include <algorithm>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::output_unused {
namespace {

bool has_reader(const Diagnosis& job) {
  const Scenario& scenario = job.scenario;
  const auto reads = [](Call call) { return ScriptEntry(call).reads_results(); };
  return effective_handler(scenario) != Handler::none || scenario.profiler.handler_calls ||
         scenario.profiler.handler_unread || job.script.reads_results ||
         std::ranges::any_of(loop_of(scenario).then, reads) || job.result.summary ||
         job.result.trace_count > 0;
}

std::optional<Detection> detect(const Diagnosis& job) {
  const Result& result = job.result;
  const bool is_seen = !result.unknown && !result.failure && result.recorded_batch_count > 0;
  if ((!is_seen && !job.knows_possible_calls()) || has_reader(job)) return std::nullopt;
  return Detection{
      "nothing saves or reads what the profiler records: it has no on_trace_ready, and its results are never "
      "exported or printed",
      "profiler"};
}

Remedies remedies(const Diagnosis& job) { return {remedy::file_for_each_window(job.scenario)}; }

}  // namespace

extern const Rule rule{
    .since = 2,
    .level = Level::warning,
    .explanation = {.summary = "Batches are recorded, and nothing saves or reads them.",
                    .cause = "torch.profiler.profile writes no file unless it is given on_trace_ready or "
                             "export_chrome_trace() is called. The job pays for the recording all the same.",
                    .fix = "Pass on_trace_ready=tensorboard_trace_handler(folder), or export or print the "
                           "results after the block."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::output_unused
