#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "hosts/terms.hpp"
#include "scenario/profiler_setup.hpp"
#include "world/observer.hpp"

namespace profsim {

using Stretches = std::vector<LoggedSteps>;

/// Knows where each training batch lies. Under a host that never says, each batch is one optimizer step.
class TrainingLocator : public Observer {
 public:
  explicit TrainingLocator(const Scenario& job)
      : origin_{.optimizer_step = loop_resume_step(job), .batches_per_update = 1} {}

  void located(BatchId batch, const Place& place) override {
    if (batch.phase != Phase::train) return;
    origin_index_ = batch.index;
    origin_ = place;
  }
  /// For a batch of the current pass.
  [[nodiscard]] Place place_of(std::int64_t batch_index) const {
    return origin_.after(batch_index - origin_index_);
  }
  void list_state(StateList& list) override {
    list.count(origin_index_);
    origin_.list_state(list);
  }

 private:
  std::int64_t origin_index_ = 0;
  Place origin_;
};

/// Notes the steps at which a run begins and ends, and which it saves, however many traces there are.
struct RunExtent final : TrainingLocator {
  explicit RunExtent(const Scenario& job) : TrainingLocator(job), base(first_logged_step(job)) {}

  void batches_ran(const BatchRun& run) override {
    if (run.span.phase != Phase::train) return;
    const LoggedSteps steps{place_of(run.span.first_index).optimizer_step + base,
                            place_of(run.span.last().index).optimizer_step + base};
    if (!trained) trained = steps;
    trained->last = steps.last;
    last_epoch = place_of(run.span.first_index).epoch;
    if (recording) open = LoggedSteps{open ? open->first : steps.first, steps.last};
  }
  void recorder_called(RecorderEvent call, bool succeeded) override {
    recording = call == RecorderEvent::start && succeeded;
    if (call == RecorderEvent::stop) stopped = std::exchange(open, std::nullopt);
  }
  void saved(Destination destination, const Window* /*window*/) override {
    if (destination == Destination::fixed_path) captured.clear();
    if (stopped) captured.push_back(*stopped);
  }

  std::int64_t base;
  bool recording = false;
  std::optional<LoggedSteps> open;
  std::optional<LoggedSteps> stopped;
  std::optional<LoggedSteps> trained;
  std::int64_t last_epoch = 0;
  Stretches captured;
};

}  // namespace profsim
