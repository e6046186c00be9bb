#include "query/run_extent.hpp"

#include <utility>

namespace profsim {

void RunExtent::called(Call call, std::int64_t count) {
  if (call == Call::phase_train || call == Call::phase_val)
    counts_steps_ = call == Call::phase_train || !follows_phases_;
  if (call == Call::step && counts_steps_) step_count += count;
}

void RunExtent::located(BatchId batch, const Place& place) {
  TrainingLocator::located(batch, place);
  ++pass_count;
}

void RunExtent::batches_ran(const BatchRun& run) {
  constexpr std::int64_t most_changes_noted = 16;
  if (std::exchange(action_, run.action) != run.action && ++change_count <= most_changes_noted)
    change_passes.push_back(pass_count);
  if (run.span.phase != Phase::train) return;
  const Place first = place_of(run.span.first_index);
  const LoggedSteps steps{first.optimizer_step + base, place_of(run.span.last().index).optimizer_step + base};
  if (!trained) trained = LoggedSteps{steps.first, steps.first};
  has_gone_back_ |= steps.first < trained->last;
  if (has_gone_back_) return;
  trained->last = steps.last;
  last_epoch = first.epoch;
  if (recording_) open_ = LoggedSteps{open_ ? open_->first : steps.first, steps.last};
}

void RunExtent::recorder_called(RecorderEvent call, bool succeeded) {
  recording_ = call == RecorderEvent::start && succeeded;
  if (call != RecorderEvent::stop) return;
  stopped_ = std::exchange(open_, std::nullopt);
  ++recording_count;
}

void RunExtent::saved(Destination destination, const Window* /*window*/) {
  if (destination == Destination::fixed_path && !has_gone_back_) captured.clear();
  if (stopped_) captured.push_back(*stopped_);
}

void RunExtent::list_state(StateList& list) {
  TrainingLocator::list_state(list);
  list.flags(action_, recording_, has_gone_back_, counts_steps_);
  list.count(step_count);
  list.count(last_epoch);
  list.count(pass_count);
  list.count(change_count);
  list.count(recording_count);
  list.same(std::ssize(change_passes));
  for (std::optional<LoggedSteps>* steps : {&trained, &open_, &stopped_}) {
    list.flags(steps->has_value());
    if (!*steps) continue;
    list.count((*steps)->first);
    list.count((*steps)->last);
  }
  list_captured(list);
}

void RunExtent::list_captured(StateList& list) {
  std::int64_t size = captured.size();
  list.flags(size == 0);
  if (size == 0) return;
  LoggedSteps last = captured[size - 1];
  list.same(last.last - last.first);
  const std::int64_t shift = list.count(last.last);
  const std::int64_t stretch_count = list.count(size);
  if (list.skipped_count() == 0) return;
  if (stretch_count == 0) return captured.move_on(shift * list.skipped_count());  // each replaces the last
  is_cut = is_cut || !captured.repeat_last(stretch_count, shift, list.skipped_count());
}

}  // namespace profsim
