#include "result/host_terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "document/spelling.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

std::string in_folder(std::string_view folder, const std::string& path) {
  if (folder.empty() || path.starts_with('/')) return path;
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

std::string lightning_path(const Scenario& scenario, const Trace& trace) {
  const Phase phase =
      trace.batches.empty() || trace.batches.truncated ? Phase::train : trace.batches.spans.back().phase;
  const bool validates = phase == Phase::val || phase == Phase::sanity;
  const bool fits = std::ranges::count(scenario.calls, TrainerCall::fit) > 0;
  const bool validates_alone = std::ranges::count(scenario.calls, TrainerCall::validate) > 0;
  // The name comes from the last step function to run, which need not be in a trace that is empty or cut.
  const bool certain = !trace.batches.empty() && !trace.batches.truncated;
  const std::string_view stage = !certain || (validates && fits && validates_alone) ? "<stage>"
                                 : phase == Phase::train || (validates && fits)     ? "fit"
                                 : validates                                        ? "validate"
                                                                                    : name(phase);
  const std::string_view function = !certain                ? "<phase>"
                                    : phase == Phase::train ? "training"
                                    : validates             ? "validation"
                                                            : name(phase);
  std::vector<std::string> parts{std::string(stage)};
  if (!scenario.profiler.filename.value_or("").empty()) parts.push_back(*scenario.profiler.filename);
  if (scenario.ranks.value_or(1) > 1) parts.emplace_back("<local rank>");
  parts.push_back(fmt::format("[Strategy]<strategy>.{}_step.<time>.pt.trace.json", function));
  return in_folder(scenario.profiler.dirpath.value_or("<log_dir>"), joined(parts, "-"));
}

std::string scheduled_profiler_path(const Scenario& scenario, const Trace& trace) {
  if (trace.batches.empty() || trace.steps.empty()) return "";
  const ExtraArgument* gzip = find_argument(scenario, "use_gzip");
  return in_folder(scenario.profiler.dirpath.value_or("<log_dir>"),
                   fmt::format("{}.rank<rank>.<time>.{}-{}.pt.trace.json{}",
                               scenario.profiler.filename.value_or("<host>_<pid>"),
                               name(trace.batches.spans.front().phase), trace.steps.front().first_step,
                               gzip != nullptr && gzip->flag == true ? ".gz" : ""));
}

std::string torchtitan_path(const Scenario& scenario, const Trace& trace) {
  const Behaviour behaviour = behaviour_of(scenario.stack);
  const TorchtitanSpec& spec = scenario.torchtitan;
  const std::string traces = spec.save_traces_folder.value_or(
      behaviour.torchtitan_compresses ? "profiling/traces" : "profile_traces");
  return in_folder(in_folder(spec.dump_folder.value_or(
                                 behaviour.torchtitan_outputs_at_top ? "./outputs" : "./torchtitan/outputs"),
                             traces),
                   fmt::format("iteration_{}/rank<rank>_trace.json{}", trace.saved_at_step,
                               behaviour.torchtitan_compresses ? ".gz" : ""));
}

}  // namespace

std::string LoggedSteps::text() const {
  return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

std::int64_t first_logged_step(Host host) { return has_schedule_keys(host) ? 1 : 0; }

std::string_view logged_step_noun(Host host) {
  return host == Host::megatron ? "iteration" : host == Host::lightning ? "global step" : "step";
}

std::optional<LoggedSteps> logged_steps(const Scenario& scenario, const Trace& trace) {
  if (!trace.batches.holds(Phase::train) || !trace.first_place || !trace.last_place) return std::nullopt;
  const std::int64_t base = first_logged_step(scenario.host);
  // A validation batch is placed after the update that came before it.
  const std::int64_t last =
      trace.last_place->optimizer_step - (trace.last_place->batches_per_update == 0 ? 1 : 0);
  const std::int64_t first = trace.first_place->optimizer_step;
  return LoggedSteps{first + base, std::max(first, last) + base};
}

std::string trace_path(const Scenario& scenario, const Trace& trace) {
  if (!trace.file_name.empty()) return trace.file_name;
  if (scenario.profiler.policy == PolicyKind::safe && scenario.host == Host::lightning)
    return scheduled_profiler_path(scenario, trace);
  if (scenario.profiler.policy == PolicyKind::safe || scenario.profiler.handler != Handler::not_passed)
    return "";
  const Behaviour behaviour = behaviour_of(scenario.stack);
  switch (scenario.host) {
    case Host::lightning: return lightning_path(scenario, trace);
    case Host::torchtitan: return torchtitan_path(scenario, trace);
    case Host::torchtune:
      return in_folder(scenario.torchtune.output_dir.value_or("profiler_output"),
                       fmt::format("iteration_{}/r{}-<date>.<time>.pt.trace.json.gz", trace.saved_at_step,
                                   behaviour.torchtune_names_every_rank_zero ? "0" : "<rank>"));
    case Host::megatron:
      return in_folder(scenario.megatron.tensorboard_dir.value_or("None"),
                       behaviour.megatron_names_by_rank ? "../torch_profile/rank-<rank>.json.gz"
                                                        : "<host>_<pid>.<time>.pt.trace.json");
    case Host::accelerate:
      return scenario.accelerate.output_trace_dir
                 ? in_folder(*scenario.accelerate.output_trace_dir, "profile_<rank>.json")
                 : "";
    default: return "";
  }
}

std::vector<std::int64_t> named_ranks(const Scenario& scenario) {
  if (scenario.host != Host::megatron) return {};
  const bool rank_zero_alone =
      scenario.megatron.profile_ranks.empty() && !behaviour_of(scenario.stack).megatron_names_by_rank;
  return rank_zero_alone ? std::vector<std::int64_t>{0} : scenario.megatron.profile_ranks;
}

std::int64_t profiled_rank_count(const Scenario& scenario) {
  const std::vector<std::int64_t> named = named_ranks(scenario);
  if (named.empty()) return *scenario.ranks;
  const std::set<std::int64_t> chosen(named.begin(), named.end());
  return std::distance(chosen.begin(), chosen.lower_bound(*scenario.ranks));
}

std::optional<std::int64_t> file_count(const Scenario& scenario, const Result& result) {
  if (!scenario.ranks) return std::nullopt;
  const bool share_a_path =
      effective_handler(scenario) == Handler::fixed_path && scenario.profiler.handler == Handler::fixed_path;
  std::int64_t count = 0;
  if (__builtin_mul_overflow(result.trace_count, share_a_path ? 1 : profiled_rank_count(scenario), &count))
    return std::nullopt;
  return count;
}

std::string_view host_evidence(Host host) { return has_schedule_keys(host) ? "replayed" : "run"; }

}  // namespace profsim
