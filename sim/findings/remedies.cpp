#include "findings/remedies.hpp"

#include "findings/edits.hpp"
#include "findings/ignored_keys.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

template <auto... Edits>
void in_turn(Scenario& scenario, const Result& result) {
  (Edits(scenario, result), ...);
}

void no_sanity_check(Scenario& scenario, const Result& result) {
  if (result.overview[Phase::sanity].batch_count() > 0) scenario.trainer.num_sanity_val_steps = 0;
}

void no_validation(Scenario& scenario, const Result& result) {
  if (scenario.host != Host::lightning) return;
  if (result.overview[Phase::val].batch_count() + result.overview[Phase::sanity].batch_count() == 0) return;
  scenario.trainer.limit_batches[Phase::val] = std::int64_t{0};
}

void file_per_cycle(Scenario& scenario, const Result& /*result*/) {
  if (effective_handler(scenario) != Handler::tensorboard) scenario.profiler.handler = Handler::tensorboard;
}

constexpr Remedy valid_numbers{"give the schedule numbers that PyTorch accepts", edit::clamp_schedule};
constexpr Remedy leave_out{"leave that option out", edit::drop_refused_key};
constexpr Remedy call_step{"call step() once after each batch", edit::step_after_each_batch};
constexpr Remedy ordered_calls{
    "call start() once, step() after each batch, stop() once, and only then read results", edit::order_calls};
constexpr Remedy no_export{
    "drop the export (export_chrome_trace(), or Accelerate's output_trace_dir), since the handler writes the "
    "trace",
    edit::drop_exports};
constexpr Remedy save_each_window{"end each run of RECORD with RECORD_AND_SAVE",
                                  edit::save_before_leaving_record};
constexpr Remedy whole_cycles{"set repeat to the cycles that the run completes", edit::limit_to_whole_cycles};
constexpr Remedy one_window{"pass a schedule with a warm-up and repeat=1", edit::capture_once};
constexpr Remedy early_window{"move the window to the start of the run, where it fits",
                              edit::start_window_early};
constexpr Remedy longer_run{"run to the end of the first window", edit::run_to_end_of_window};
constexpr Remedy skip_sanity{"turn the sanity check off, since its batches count as validation steps",
                             no_sanity_check};
constexpr Remedy skip_validation{"profile in a run with no validation", no_validation};
constexpr Remedy early_window_alone{"move the window to the start of a run with no validation",
                                    in_turn<edit::start_window_early, no_validation>};
constexpr Remedy early_window_and_step{"call step() after each batch, and fit the window to the run",
                                       [](Scenario& scenario, const Result& result) {
                                         Result stepped = result;
                                         stepped.call_counts[Call::step] = result.batch_count();
                                         in_turn<edit::step_after_each_batch, edit::start_window_early>(
                                             scenario, stepped);
                                       }};
constexpr Remedy new_files{
    "pass on_trace_ready=tensorboard_trace_handler(folder), which writes a file for each cycle",
    in_turn<file_per_cycle, edit::drop_exports>};
constexpr Remedy drop_in{"use profsim.lightning.ScheduledProfiler, which keeps a schedule for each phase",
                         edit::use_safe_policy};
constexpr Remedy early_drop_in{"use profsim.lightning.ScheduledProfiler, with a window that fits the run",
                               edit::record_from_first_batch};
constexpr Remedy no_fault{"profile a run that gets past the fault, or a window that ends before it",
                          [](Scenario& scenario, const Result&) { scenario.faults = {}; }};
constexpr Remedy more_epochs{"train for one more epoch", [](Scenario& scenario, const Result&) {
                               if (scenario.trainer.max_epochs.value_or(-1) >= 0)
                                 ++*scenario.trainer.max_epochs;
                             }};
constexpr Remedy endless_repeat{
    "set repeat to 0, so that the schedule outlasts every round",
    [](Scenario& scenario, const Result&) { scenario.profiler.schedule.repeat = 0; }};
constexpr Remedy newest_stack{"move to the newest measured releases",
                              [](Scenario& scenario, const Result&) { scenario.stack = Stack::newest(); }};
constexpr Remedy no_module_ranges{"pass record_module_names=False", [](Scenario& scenario, const Result&) {
                                    scenario.profiler.record_module_names = false;
                                  }};
constexpr Remedy simple_profiler{
    "use the simple or the pytorch profiler, which survive the copy",
    [](Scenario& scenario, const Result&) { scenario.profiler.kind = ProfilerKind::simple; }};
constexpr Remedy callable{
    "pass the result of calling torch.profiler.schedule(...) from Python, such as in LightningCLI's "
    "instantiate_trainer",
    edit::capture_once};
constexpr Remedy accumulate{"pass acc_events=True", [](Scenario& scenario, const Result&) {
                              if (behaviour_of(scenario.stack).has_acc_events)
                                scenario.profiler.acc_events = true;
                            }};
constexpr Remedy loose_numbers{
    "use profsim.lightning.ScheduledProfiler, which takes these numbers as they stand",
    edit::adopt_loose_numbers};
constexpr Remedy yaml_drop_in{
    "use profsim.lightning.ScheduledProfiler, which takes the schedule as plain numbers",
    edit::use_safe_policy};
constexpr Remedy remove_ignored{
    "remove it; a schedule's numbers take effect only inside torch.profiler.schedule(...)",
    [](Scenario& scenario, const Result&) { remove_ignored_keys(scenario); }};

std::vector<Remedy> window_remedies() {
  return {save_each_window, skip_sanity,        whole_cycles,  longer_run, early_window,
          skip_validation,  early_window_alone, ordered_calls, one_window, drop_in,
          early_drop_in,    more_epochs,        no_fault};
}

std::vector<Remedy> failure_remedies(JobError error) {
  switch (error) {
    case JobError::invalid_schedule: return {valid_numbers};
    case JobError::invalid_trainer: return {leave_out};
    case JobError::unsupported_argument: return {leave_out, newest_stack};
    case JobError::profile_not_finished: return {ordered_calls};
    case JobError::trace_already_saved: return {no_export, ordered_calls};
    case JobError::schedule_not_callable: return {callable, yaml_drop_in};
    case JobError::range_in_compiled_module: return {no_module_ranges, newest_stack};
    case JobError::live_profiler_copied: return {simple_profiler};
    default: return window_remedies();
  }
}

}  // namespace

std::vector<Remedy> remedies_for(Code code, const Result& result) {
  std::vector<Remedy> remedies = window_remedies();
  switch (code) {
    case Code::job_fails:
      return result.failure->key == "refused" ? std::vector{leave_out}
                                              : failure_remedies(result.failure->error);
    case Code::recorder_misused: return {save_each_window, ordered_calls, one_window, drop_in};
    case Code::step_never_called: return {call_step, early_window_and_step, ordered_calls};
    case Code::handler_not_called:
    case Code::trace_overwritten: return {new_files};
    case Code::records_everything:
      return {one_window, early_window, early_window_alone, drop_in, early_drop_in};
    case Code::schedule_used_up: return {endless_repeat};
    case Code::repeat_ignored: return {drop_in};
    case Code::unbounded_repeat: return {one_window};
    case Code::ignored_argument: return {loose_numbers, remove_ignored};
    case Code::ignored_call: return {no_export, ordered_calls};
    case Code::summary_is_partial: return {accumulate, one_window, ordered_calls, skip_validation};
    case Code::long_trace: remedies.insert(remedies.begin(), call_step); return remedies;
    case Code::no_trace:
    case Code::recording_lost:
      if (result.never_written || result.overwritten) remedies.insert(remedies.begin(), new_files);
      return remedies;
    default: return remedies;
  }
}

}  // namespace profsim
