#pragma once

#include "scenario/profiler_setup.hpp"
#include "world/observer.hpp"

namespace profsim {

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

}  // namespace profsim
