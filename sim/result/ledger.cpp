#include "result/ledger.hpp"

#include <algorithm>
#include <utility>

#include "scenario/profiler_setup.hpp"

namespace profsim {

Ledger::Ledger(const Scenario& scenario)
    : window_batch_count_(window_batch_count(scenario)),
      accumulates_(accumulates_events(scenario)),
      summary_needs_success_(scenario.host == Host::lightning),
      notes_saving_step_(scenario.host == Host::torchtitan || scenario.host == Host::torchtune),
      names_files_by_step_(scenario.host == Host::torchtitan &&
                           scenario.profiler.policy == PolicyKind::upstream) {}

Result Ledger::close() {
  measure_call();
  retire_stopped();
  settle_fixed_file();
  if (summary_needs_success_ && result_.failure) result_.summary.reset();
  return std::move(result_);
}

void Ledger::called(Call call, std::int64_t count) {
  result_.call_counts[call] += count;
  if (call == Call::step) step_ += count;
}

void Ledger::located(BatchId batch, const Place& place) {
  end_stretch();
  origins_[batch.phase] = {batch.index, place};
}

void Ledger::batches_ran(const BatchRun& run) {
  const Span& span = run.span;
  if (stretch_.batches.count != 0 && run.action == stretch_.action && span.phase == stretch_.batches.phase) {
    stretch_.batches.count += span.count;
    return;
  }
  begin_stretch(run);
}

[[gnu::noinline]] void Ledger::begin_stretch(const BatchRun& run) {
  end_stretch();
  stretch_ = {{run.span.phase, run.span.first_index, run.span.count}, run.action};
}

void Ledger::job_ended() {
  end_stretch();
  if (recording_number_ != 0 && !open_->batches.empty()) result_.left_open.add(*open_);
}

void Ledger::recorder_called(RecorderEvent call, bool succeeded) {
  end_stretch();
  if (call == RecorderEvent::stop) return end_recording(succeeded);
  if (call != RecorderEvent::start || !succeeded) return;
  open_->batches.clear();
  open_->steps.clear();
  open_->first_place.reset();
  open_->last_place.reset();
  open_->partial = false;
  recording_number_ = ++recording_count_;
}

void Ledger::steps_labelled(std::int64_t first_step, std::int64_t count) {
  std::vector<StepRun>& steps = open_->steps;
  if (steps.size() > longest_list) return;
  if (!steps.empty() && steps.back().first_step + steps.back().count == first_step) {
    steps.back().count += count;
  } else {
    steps.push_back({first_step, count});
  }
}

void Ledger::range_opened(RangeKind range) {
  range_recordings_.at(static_cast<std::size_t>(range)) = recording_number_;
}

void Ledger::range_closed(RangeKind range) {
  const std::int64_t opened_in = range_recordings_.at(static_cast<std::size_t>(range));
  if (opened_in != 0 && recording_number_ != 0 && opened_in != recording_number_ && !result_.stale_range) {
    result_.stale_range = {range, now()};
  }
}

void Ledger::saved(Destination destination, const Window* window) {
  stopped_fate_ = nullptr;
  if (window != nullptr) {
    stopped_->steps.assign(1, {window->first_step, window->step_count});
    stopped_->partial = window->partial;
  }
  if (notes_saving_step_) stopped_->saved_at_step = step_;
  const bool named_by_step = names_files_by_step_ && destination == Destination::new_file;
  if (named_by_step && fixed_file_ && fixed_file_->saved_at_step != step_) settle_fixed_file();
  if (destination == Destination::fixed_path || named_by_step) {
    if (fixed_file_ && !fixed_file_->batches.empty()) result_.overwritten.add(*fixed_file_);
    fixed_file_ = *stopped_;
    files_before_fixed_ = result_.trace_count;
    return;
  }
  tally_file(*stopped_);
  if (result_.traces.size() < longest_list) result_.traces.push_back(*stopped_);
}

void Ledger::lost(const Window& /*window*/, Loss /*loss*/) {
  end_stretch();
  if (!unrecorded_.batches.empty()) {
    result_.lost_to_fault.add(unrecorded_);
    unrecorded_.batches.clear();
  } else if (stopped_fate_ != nullptr) {
    stopped_fate_ = &result_.lost_to_fault;
  }
}

void Ledger::summarised(SummaryScope scope) {
  end_stretch();
  result_.summary = scope == SummaryScope::nothing          ? BatchList{}
                    : scope == SummaryScope::last_recording ? stopped_->batches
                                                            : accumulated_;
  result_.recorded_before_summary = result_.recorded_batch_count - recorded_before_profile_;
}

void Ledger::profile_created() {
  end_stretch();
  accumulated_.clear();
  recorded_before_profile_ = result_.recorded_batch_count;
}

void Ledger::warned(StackWarning warning) {
  if (!result_.warnings[warning]) result_.warnings[warning] = now();
  schedule_drops_ = warning == StackWarning::record_then_none || warning == StackWarning::record_then_warmup;
}

void Ledger::failed(const Failure& failure) {
  result_.failure = failure;
  result_.failure_moment = now();
}

Moment Ledger::now() {
  end_stretch();
  return {last_batch_, phase_before_, result_.recorded_batch_count};
}

[[gnu::noinline, gnu::flatten]] void Ledger::book_stretch() {
  const Span span{stretch_.batches.phase, stretch_.batches.first_index,
                  std::exchange(stretch_.batches.count, 0)};
  phase_before_ = span.count > 1 ? span.phase
                  : last_batch_  ? std::optional(last_batch_->phase)
                                 : std::nullopt;
  last_batch_ = span.last();
  result_.overview[span.phase].append(span.count, stretch_.action);
  if (!result_.timeline_truncated) extend_timeline({span, stretch_.action});
  if (recording_number_ != 0) {
    record(span);
  } else if (records(stretch_.action)) {
    unrecorded_.batches.append(span);
  }
}

[[gnu::noinline]] void Ledger::extend_timeline(const TimelineEntry& entry) {
  std::vector<TimelineEntry>& timeline = result_.timeline;
  if (!timeline.empty() && timeline.back().action == entry.action &&
      timeline.back().batches.is_continued_by(entry.batches)) {
    timeline.back().batches.count += entry.batches.count;
  } else if (timeline.size() < longest_list) {
    timeline.push_back(entry);
  } else {
    result_.timeline_truncated = true;
  }
}

void Ledger::measure_call() {
  end_stretch();
  for (const Phase phase : all_phases) {
    const std::int64_t total = result_.overview[phase].batch_count();
    result_.longest_call[phase] =
        std::max(result_.longest_call[phase], total - std::exchange(batches_before_call_[phase], total));
  }
}

void Ledger::record(const Span& span) {
  if (const std::optional<Origin>& origin = origins_[span.phase]) {
    const std::int64_t offset = span.first_index - origin->batch_index;
    if (open_->batches.empty()) open_->first_place = origin->place.after(offset);
    open_->last_place = origin->place.after(offset + span.count - 1);
  }
  open_->batches.append(span);
  result_.recorded_batch_count += span.count;
}

void Ledger::end_recording(bool succeeded) {
  retire_stopped();
  std::swap(open_, stopped_);
  recording_number_ = 0;
  stopped_->cut_by_stop = leaving_;
  if (accumulates_ && succeeded) accumulated_.append(stopped_->batches);
  const bool dropped = std::exchange(schedule_drops_, false);
  if (stopped_->batches.empty()) return;
  stopped_fate_ = !succeeded ? &result_.lost_to_fault
                  : dropped  ? &result_.dropped_by_schedule
                             : &result_.never_written;
}

void Ledger::retire_stopped() {
  if (stopped_fate_ != nullptr) std::exchange(stopped_fate_, nullptr)->add(*stopped_);
}

/// Counts the file that a later save could have replaced, now that none will.
void Ledger::settle_fixed_file() {
  if (!fixed_file_) return;
  tally_file(*fixed_file_);
  if (files_before_fixed_ <= std::ssize(result_.traces) &&
      files_before_fixed_ < static_cast<std::int64_t>(longest_list)) {
    result_.traces.insert(result_.traces.begin() + files_before_fixed_, *fixed_file_);
    result_.traces.resize(std::min(result_.traces.size(), longest_list));
  }
  fixed_file_.reset();
}

void Ledger::tally_file(const Trace& trace) {
  ++result_.trace_count;
  const std::int64_t batch_count = trace.batches.batch_count;
  if (batch_count == 0) return result_.empty_traces.add(trace);
  if (trace.batches.mixes_phases()) result_.mixed_traces.add(trace);
  if (batch_count < window_batch_count_.value_or(batch_count)) result_.short_traces.add(trace);
  if (batch_count > window_batch_count_.value_or(batch_count)) result_.long_traces.add(trace);
}

}  // namespace profsim
