// Lightning's `PyTorchProfiler`, which wraps `torch.profiler.profile` and drives its schedule.
#include "world/profilers/construction.hpp"
#include "world/profilers/profiler_type.hpp"

namespace profsim::profilers::wrapper {
namespace {

bool claims(const Scenario& job, const ProfilerSpec& object) {
  return object.enabled && job.host->profiler_use(job) == ProfilerUse::wrapper;
}

bool construct(Stage& stage, const Scenario& job, Schedule& schedule) {
  if (!construct_torch_schedule(stage, job, schedule)) return false;
  stage.wrapper = job.host->wrapper(job);
  return !stage.wrapper.obstacle || stage.give_up(*stage.wrapper.obstacle);
}

std::string_view why_argument_is_ignored(const Stack& stack, std::string_view argument) {
  const bool is_taken = argument == "acc_events"
                            ? behaviour_of(stack).has_acc_events
                            : torch_accepts(stack, argument) || wrapper_accepts(argument);
  return is_taken ? "" : "Lightning drops what this release of torch does not know";
}

std::string_view why_trace_is_long(bool mixes_phases) {
  return mixes_phases ? "Lightning keeps recording while another phase's count runs"
                      : "the window opens early, under the action that the phase before it left";
}

}  // namespace

extern constexpr ProfilerType type{
    .model = {.claims = claims,
              .policy = PolicyKind::upstream,
              .is_drop_in = false,
              .python_class = "",
              .counting = {.follows_phases = false,
                           .shares_action_between_phases = true,
                           .stops_at_first_save = true,
                           .steps_before_update = true,
                           .resumes_count = false,
                           .ignores_misplaced_calls = false,
                           .is_made_for_each_call = true},
              .output = {.handler = torch_handler,
                         .accumulates = torch_accumulates,
                         .names_own_files = false,
                         .keeps_last_window = false},
              .reasons = {.why_argument_is_ignored = why_argument_is_ignored,
                          .why_trace_is_short =
                              "Lightning's phases share one profiler, and each starts under "
                              "the action that the last one left",
                          .why_trace_is_long = why_trace_is_long}},
    .actions = [](const Tables& machines) -> const ActionTable& { return machines.upstream; },
    .construct = construct,
    .policy = [](Stage&, const Scenario&, Policies& policies) -> Policy& { return policies.lightning; },
    .stop_fails_once_device_gives_up = false,
};

}  // namespace profsim::profilers::wrapper
