#include "findings/explanations.hpp"

namespace profsim {

Explanation explanation_of(Code code) {
  switch (code) {
    case Code::job_fails:
      return {"error", "The job raises an exception that the scenario did not inject.",
              "The message names the result's error, which 'profsim explain' also describes. Some come late: "
              "if a "
              "schedule never leaves NONE, Lightning trains to the end and only then fails, as it builds its "
              "table.",
              "It depends on the error, so the finding's own help gives it."};
    case Code::recorder_misused:
      return {
          "error", "PyTorch's recorder is called out of order.",
          "The order is prepare, start, stop. PyTorch breaks it when WARMUP follows RECORD (it stops, and "
          "never "
          "prepares again), on a second start() or stop(), on step() after stop(), and when a handler throws "
          "between two cycles. It may then segfault, raise or go on, so nothing is predicted past that call.",
          "End each window with RECORD_AND_SAVE, call start() and stop() once each, and make a new profile "
          "object for each round."};
    case Code::stale_range:
      return {
          "error", "A range opens in one recording and closes in a later one, so the job may segfault.",
          "Closing a record_function range writes its end time into the recording that it opened in. If that "
          "was freed and another is running, the write goes to freed memory. Lightning steps the profiler "
          "while "
          "its ranges for the epoch, the batch and the optimizer step are open. The crash is random: most "
          "such "
          "runs finish.",
          "Keep a second window from being open when the epoch ends, such as by profiling with no "
          "validation, "
          "or use profsim.lightning.ScheduledProfiler, which steps outside those ranges."};
    case Code::no_trace:
      return {"error",
              "The job is set up to write traces and writes none with a batch in it, or records nothing.",
              "Most often the run ends before skip_first + wait + warmup steps have passed. PyTorch says "
              "nothing.",
              "Move the window earlier, or run for longer."};
    case Code::step_never_called:
      return {"error", "step() is never called, so the schedule never leaves step 0.",
              "A schedule moves only when the loop calls step(). If step 0 waits, the recorder is never "
              "made, and "
              "key_averages() or export_chrome_trace() then fails with an AssertionError.",
              "Call step() once after each batch, or pass no schedule to record the whole block."};
    case Code::handler_not_called:
      return {
          "error", "tensorboard_trace_handler is passed without being called.",
          "It is a factory that takes a folder and returns the handler. Passed bare, it is called with the "
          "profiler as the folder, and the handler that it returns is thrown away.",
          "Pass on_trace_ready=tensorboard_trace_handler(folder)."};
    case Code::records_everything:
      return {
          "error above 100 batches, else warning",
          "Lightning drops its default schedule and records the rest.",
          "With no schedule given, one phase of under 5 batches (validation and sanity batches count "
          "together) "
          "makes Lightning record every later batch of that Trainer call, in memory, until the call ends.",
          "Pass a schedule of your own, even with the same numbers: Lightning only drops its default."};
    case Code::incorrect_schedule:
      return {
          "warning", "PyTorch warns of a transition that no ordinary schedule makes.",
          "Under Lightning the schedule is seldom at fault. Each phase has its own count but all share one "
          "profiler, so the action that one phase reached holds for the first batch of the next. Sanity "
          "batches "
          "count as validation steps. WARMUP followed by NONE loses nothing; RECORD followed by NONE or "
          "WARMUP "
          "discards the recording.",
          "Set num_sanity_val_steps=0, or keep each window clear of a change of phase."};
    case Code::empty_trace:
      return {"warning", "A trace holds no batch.",
              "The last step() opens a window, and stop() then writes it with no work inside.",
              "Set repeat, so that no window opens at the end of the run."};
    case Code::short_trace:
      return {"warning", "A trace holds fewer batches than active.",
              "The run ends or resumes inside the window, or under Lightning a phase begins under another's "
              "action. "
              "With step_every, active counts steps of that many batches.",
              "Move the window, or set repeat to the cycles that the run completes."};
    case Code::long_trace:
      return {
          "warning", "A trace holds more batches than active.",
          "Batches run with no step() between them, or under Lightning another phase runs inside the window.",
          "Call step() after each batch, and keep the window clear of validation."};
    case Code::mixed_phases:
      return {"warning", "A trace holds batches of more than one phase.",
              "The phase changes while a window is open, so averages over the trace mix training with "
              "evaluation.",
              "Keep the window inside one pass, or use profsim.lightning.ScheduledProfiler."};
    case Code::repeat_ignored:
      return {"warning", "Lightning records one window for each phase, whatever repeat says.",
              "Its schedule wrapper marks a phase as finished at the first RECORD_AND_SAVE, until the "
              "Trainer call "
              "ends.",
              "No schedule avoids this. Use profsim.lightning.ScheduledProfiler, or settle for one longer "
              "window."};
    case Code::recording_lost:
      return {"warning", "Batches are recorded but reach no file.",
              "The schedule leaves RECORD without saving; or the job ends while recording, as when a batch "
              "throws "
              "under Lightning (its destructor may still write the window, but need not); or only the last "
              "cycle is "
              "exported; or the device or the write fails.",
              "Save each cycle with a handler, and end the window before the job ends."};
    case Code::trace_overwritten:
      return {"warning", "A later cycle's trace replaces an earlier one.",
              "The handler exports to one fixed path.",
              "Put the step number in the file's name, or use tensorboard_trace_handler(folder)."};
    case Code::unbounded_repeat:
      return {
          "warning", "The schedule repeats without end, and writes more than 10 traces.",
          "repeat is 0 unless it is given. Each export stalls training and takes disk space on every rank.",
          "Set repeat."};
    case Code::ignored_argument:
      return {
          "warning", "An argument is accepted and has no effect.",
          "Lightning passes torch only the keyword arguments that it knows, and drops the rest in silence: "
          "wait, "
          "warmup and active given beside the schedule, or a misspelt name. A scenario key that is meant for "
          "another host is reported the same way.",
          "Remove the argument, correct its name, or move it into torch.profiler.schedule(...)."};
    case Code::ignored_call:
      return {
          "warning", "The safe profiler ignores a call that is out of place.",
          "A second start(), or step() or stop() while stopped, does nothing. It writes its own files, so an "
          "export does nothing either.",
          "Remove the call."};
    case Code::profiling_off:
      return {"warning", "The config leaves the PyTorch profiler off, so the job writes no trace.",
              "Each trainer has its own switch. Megatron-LM needs both --profile and --use-pytorch-profiler, "
              "Lightning's simple and advanced profilers only time hooks, and torchtune's lora_dpo recipes "
              "have no profiler.",
              "Turn it on, or pass --ignore profiling-off for a config that is meant to run without it."};
    case Code::resume_moves_window:
      return {"warning", "Resuming from this checkpoint moves the capture, or takes part of it.",
              "torchtitan, like any loop that sets step_num after start(), runs the first step after a "
              "resume under step 0's action, which costs that step "
              "its capture or the next its warm-up. Megatron-LM counts --profile-step-start from the resume, "
              "although its help calls it a global step.",
              "Move the window. 'profsim sweep' tries every checkpoint."};
    case Code::schedule_used_up:
      return {"warning", "A later round of start() and stop() records nothing.",
              "The profile object keeps its step number, so once repeat cycles have passed every later round "
              "runs under NONE. PyTorch says nothing.",
              "Make a new profile object for each round, or set repeat to 0."};
    case Code::rank_collision:
      return {"warning", "The ranks' trace files do not have names of their own.",
              "A handler with one fixed path is written by every rank. Some releases of torchtune start "
              "every rank's file with r0-: none is lost, but only the time tells them apart.",
              "Put the rank in the name, or read it from each trace with 'profsim audit'."};
    case Code::validation_in_window:
      return {"warning", "A validation pass runs inside a captured step.",
              "torchtitan and Megatron-LM validate before the profiler steps, and torchtune just after, so "
              "the pass is recorded whenever its interval lines up with a window. Under Lightning this is "
              "mixed-phases.",
              "Move the window off the validation interval."};
    case Code::checkpoint_in_window:
      return {"warning", "A checkpoint is saved inside a captured step.",
              "torchtitan and Megatron-LM save before the profiler steps, so the save is recorded whenever "
              "its interval lines up with a window, as round numbers do.",
              "Move the window off the checkpoint interval."};
    case Code::epoch_in_window:
      return {"warning", "An epoch ends inside a window.",
              "The schedule runs on across epochs, so the trace also holds the end-of-epoch hooks, any "
              "checkpoint, and the start of the loader's workers.",
              "Keep the window inside one epoch."};
    case Code::no_optimizer_update:
      return {"warning", "A window holds forward and backward passes, but no optimizer update.",
              "The profiler steps for each batch, while gradients accumulate over more batches than the "
              "window holds.",
              "Make the window at least as long as one accumulation."};
    case Code::summary_is_partial: break;
  }
  return {"warning", "key_averages() covers fewer batches than were recorded.",
          "Each cycle clears the events of the one before, and a cycle that has not stopped has none yet.",
          "Pass acc_events=True, or read the summary in the handler, once for each cycle."};
}

std::string_view meaning_of(JobError error) {
  switch (error) {
    case JobError::invalid_schedule:
      return "active is under 1, or another of the schedule's numbers is negative.";
    case JobError::invalid_trainer: return "The trainer refuses one of its options, or lacks a loader.";
    case JobError::unsupported_argument:
      return "This release of torch lacks an argument or a call that the job uses.";
    case JobError::no_profile:
      return "Results are read from a profiler that never left NONE: an AssertionError.";
    case JobError::profile_not_finished: return "Results are read before the recording has stopped.";
    case JobError::trace_already_saved:
      return "A recording is exported twice, such as by the handler and then by hand.";
    case JobError::injected_failure: return "One of the scenario's own faults is raised.";
    case JobError::schedule_not_callable:
      return "The schedule is a string or a map. LightningCLI passes dict_kwargs on as they are, and builds "
             "nothing "
             "in them.";
    case JobError::range_in_compiled_module:
      return "Lightning's per-module ranges fail under this release's torch.compile. "
             "record_module_names=False "
             "avoids them.";
    case JobError::live_profiler_copied:
      return "A callback deep-copies the module, and with it an advanced profiler that cannot be pickled.";
    case JobError::invalid_state: break;
  }
  return "The recorder is called out of order, past which nothing is predicted. See recorder-misused.";
}

std::string_view meaning_of(StackWarning warning) {
  switch (warning) {
    case StackWarning::default_schedule_overridden:
      return "Lightning drops its default schedule. See records-everything.";
    case StackWarning::no_warmup:
      return "warmup is 0, so the recorder's start-up cost falls in the first recorded step.";
    case StackWarning::record_then_none: return "NONE follows RECORD, and the recording is discarded.";
    case StackWarning::record_then_warmup:
      return "WARMUP follows RECORD: the recording is discarded, and the next start is out of order.";
    case StackWarning::warmup_then_none: break;
  }
  return "NONE follows WARMUP. Nothing is lost but that warm-up. See incorrect-schedule.";
}

}  // namespace profsim
