#include <fmt/format.h>

#include "hosts/lightning/lightning.hpp"
#include "hosts/usual.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::lightning {
namespace {

struct StepFunction {
  std::string_view stage;
  std::string_view name;
};

/// The last one to run, which need not be in a trace that is empty or cut.
StepFunction last_step_function(const Spec& spec, const Trace& trace) {
  if (trace.batches.empty() || trace.batches.truncated) return {"<stage>", "<phase>"};
  const Phase phase = trace.batches.spans.back().phase;
  if (phase == Phase::train) return {"fit", "training"};
  if (phase != Phase::val && phase != Phase::sanity) return {name(phase), name(phase)};
  if (!spec.makes(TrainerCall::fit)) return {"validate", "validation"};
  return {spec.makes(TrainerCall::validate) ? "<stage>" : "fit", "validation"};
}

std::string stock_file_name(const Scenario& job, const Trace& trace) {
  const StepFunction function = last_step_function(spec_of(job), trace);
  std::vector<std::string> parts{std::string(function.stage)};
  if (!job.profiler.filename.value_or("").empty()) parts.push_back(*job.profiler.filename);
  if (job.ranks.value_or(1) > 1) parts.emplace_back("<local rank>");
  parts.push_back(fmt::format("[Strategy]<strategy>.{}_step.<time>.pt.trace.json", function.name));
  return joined(parts, "-");
}

std::string drop_in_file_name(const Scenario& job, const Trace& trace) {
  const ExtraArgument* gzip = find_argument(job, "use_gzip");
  const std::string given = job.profiler.filename.value_or("");
  const std::string report =
      given.empty() ? "" : fmt::format("{}-{}.", last_step_function(spec_of(job), trace).stage, given);
  return fmt::format("{}.rank<rank>.<time>.{}{}-{}.pt.trace.json{}", given.empty() ? "<host>_<pid>" : given,
                     report, name(trace.batches.spans.front().phase), trace.steps.front().first_step,
                     gzip != nullptr && gzip->flag == true ? ".gz" : "");
}

}  // namespace

std::string path_of_trace(const Scenario& job, const Trace& trace) {
  const std::string folder = job.profiler.dirpath.value_or("<log_dir>");
  if (usual::names_files(job)) return usual::in_folder(folder, stock_file_name(job, trace));
  if (!profiler_model(job).output.names_own_files || calls_own_handler(job.profiler) ||
      trace.batches.empty() || trace.steps.empty())
    return "";
  return usual::in_folder(folder, drop_in_file_name(job, trace));
}

}  // namespace profsim::hosts::lightning
