// The properties of the recorder, the transitions, the ranges and the job's end.
#include <utility>

#include "properties/judge.hpp"

namespace profsim {

void Judge::moved(Action source, Cue cue) {
  call_.cue = cue;
  if (safe_ || source != Action::record || (cue != Cue::none && cue != Cue::warmup)) return;
  if (books_.held.owed) books_.held.dropped_by = transition_trigger();
  books_.unprepared = cue == Cue::warmup;
}

void Judge::warned(StackWarning warning) {
  if (warning == StackWarning::default_schedule_overridden) trainer_.default_dropped = true;
  if (warning == StackWarning::warmup_then_none) note(Symptom::warmup_then_none, transition_trigger());
  if (warning == StackWarning::record_then_none) note(Symptom::record_then_none, transition_trigger());
  if (warning == StackWarning::record_then_warmup) note(Symptom::record_then_warmup, transition_trigger());
}

void Judge::recorder_called(RecorderEvent call, bool succeeded) {
  const RecorderState needed = call == RecorderEvent::prepare ? RecorderState::idle
                               : call == RecorderEvent::start ? RecorderState::prepared
                                                              : RecorderState::recording;
  if (books_.recorder != needed) note_disorder(call);
  books_.device_failed = !succeeded;
  if (call == RecorderEvent::prepare) books_.unprepared = false;
  books_.recorder = !succeeded || call == RecorderEvent::stop ? RecorderState::idle
                    : call == RecorderEvent::prepare          ? RecorderState::prepared
                                                              : RecorderState::recording;
  if (call == RecorderEvent::start) {
    settle(Trigger::none);
    call_.written = false;
  }
  if (call != RecorderEvent::stop) return;
  for (Range& range : ranges_) {
    if (range == Range::in_recording) range = Range::outlived;
  }
}

void Judge::note_disorder(RecorderEvent call) {
  note(call == RecorderEvent::prepare ? Symptom::prepare_out_of_order
       : call == RecorderEvent::start ? Symptom::start_out_of_order
                                      : Symptom::stop_out_of_order,
       call_.misuse != Trigger::none ? call_.misuse
       : books_.unprepared           ? Trigger::unprepared_warmup
       : call_.raised                ? Trigger::exception
                                     : books_.upset);
}

void Judge::range_opened(RangeKind range) {
  ranges_.at(static_cast<std::size_t>(range)) =
      books_.recorder == RecorderState::recording ? Range::in_recording : Range::harmless;
}

void Judge::range_closed(RangeKind range) {
  if (std::exchange(ranges_.at(static_cast<std::size_t>(range)), Range::harmless) != Range::outlived) return;
  // PyTorch touches the freed recording only if another is open. The safe policy promises more.
  if (safe_ || books_.recorder == RecorderState::recording) {
    note(range == RangeKind::epoch ? Symptom::stale_epoch_range : Symptom::stale_batch_range);
  }
}

void Judge::failed(const Failure& failure) {
  call_.raised = true;
  switch (failure.error) {
    case JobError::invalid_state: return;
    case JobError::no_profile:
      return note(Symptom::no_profile, books_.activity == Books::Activity::batches_alone
                                           ? Trigger::step_never_called
                                           : Trigger::none);
    case JobError::profile_not_finished: return note(Symptom::not_finished);
    case JobError::trace_already_saved: return note(Symptom::already_saved);
    case JobError::range_in_compiled_module:
    case JobError::live_profiler_copied: return note(Symptom::hook_fails);
    case JobError::injected_failure:
      if (failure.key == "faults.raise_at") return;
      books_.held.owed = false;  // the exception is the report
      return note(books_.device_failed ? Symptom::device_error_escapes : Symptom::handler_error_escapes);
    default:
      refused_ = true;
      if (safe_ && failure.error == JobError::invalid_schedule && marks_.is_valid()) {
        note(Symptom::schedule_misjudged);
      }
  }
}

void Judge::job_ended() {
  end_call();
  if (books_.recorder == RecorderState::idle) return settle(Trigger::none);
  const Trigger trigger = call_.raised     ? Trigger::exception
                          : books_.running ? Trigger::stop_never_called
                                           : books_.upset;
  note(Symptom::left_running, trigger);
  settle(books_.recorder == RecorderState::recording ? trigger : Trigger::none);
}

}  // namespace profsim
