// profsim's own profiler, which runs the shipped safe policy.
#include <algorithm>

#include "world/profilers/construction.hpp"
#include "world/profilers/profiler_type.hpp"

namespace profsim::profilers::safe {
namespace {

bool construct(Stage& stage, const Scenario& job, Schedule& schedule) {
  if (!construct_schedule(stage, job, schedule)) return false;
  const ExtraArgument* nvtx = find_argument(job, "emit_nvtx");
  if (nvtx == nullptr || nvtx->flag == false) return true;
  return stage.give_up({Unknown::Kind::not_modelled,
                        "with emit_nvtx, the capture of each window is left to Nsight",
                        "profiler.extra_arguments.emit_nvtx"});
}

Handler handler(const Scenario& job) {
  if (calls_own_handler(job.profiler)) return job.profiler.handler;
  const ExtraArgument* exports = find_argument(job, "export_to_chrome");
  return exports != nullptr && exports->flag == false ? Handler::none : Handler::tensorboard;
}

std::string_view why_argument_is_ignored(const Stack& stack, std::string_view argument) {
  const bool is_taken = argument == "acc_events" || torch_accepts(stack, argument) ||
                        wrapper_accepts(argument) ||
                        std::ranges::count(scheduled_profiler_switches, argument) > 0;
  return is_taken ? "" : "a safe profiler refuses it when it is made, so leave it out";
}

}  // namespace

extern constexpr ProfilerType type{
    .model = {.claims = in_every_job<true>,
              .policy = PolicyKind::safe,
              .is_drop_in = true,
              .python_class = "profsim.torch.profile",
              .counting = {.follows_phases = true,
                           .shares_action_between_phases = false,
                           .stops_at_first_save = false,
                           .steps_before_update = false,
                           .resumes_count = true,
                           .ignores_misplaced_calls = true,
                           .is_made_for_each_call = false},
              .output = {.handler = handler,
                         .accumulates =
                             [](const Scenario& job) { return job.profiler.acc_events.value_or(false); },
                         .names_own_files = true,
                         .keeps_last_window = true},
              .reasons = {.why_argument_is_ignored = why_argument_is_ignored,
                          .why_trace_is_short = "",
                          .why_trace_is_long = none_in_any_job}},
    .actions = [](const Tables& machines) -> const ActionTable& { return machines.safe; },
    .construct = construct,
    .policy = [](Stage&, const Scenario&, Policies& policies) -> Policy& { return policies.safe; },
    .stop_fails_once_device_gives_up = true,
};

}  // namespace profsim::profilers::safe
