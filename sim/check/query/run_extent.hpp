#pragma once

#include <optional>
#include <vector>

#include "query/captured_steps.hpp"
#include "query/training_locator.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {

/// Notes the steps at which a run begins and ends, and which it saves, however many traces there are.
class RunExtent final : public TrainingLocator {
 public:
  explicit RunExtent(const Scenario& job)
      : TrainingLocator(job),
        base(first_logged_step(job)),
        follows_phases_(profiler_model(job).counting.follows_phases) {}

  [[nodiscard]] bool needs_every_step() const override { return false; }
  [[nodiscard]] bool lists_state() const override { return true; }
  void list_state(StateList& list) override;
  void called(Call call, std::int64_t count) override;
  void located(BatchId batch, const Place& place) override;
  void batches_ran(const BatchRun& run) override;
  void recorder_called(RecorderEvent call, bool succeeded) override;
  void saved(Destination destination, const Window* window) override;

  std::int64_t base;
  std::optional<LoggedSteps> trained;
  std::int64_t last_epoch = 0;
  CapturedSteps captured;
  bool is_cut = false;          ///< `captured` could not keep them all
  std::int64_t step_count = 0;  ///< the calls of `step()` that move the schedule of training

  /// A pass is an epoch, the part of one between two validations, or a validation.
  std::int64_t pass_count = 0;
  std::int64_t change_count = 0;            ///< of the action that batches run under
  std::int64_t recording_count = 0;         ///< of those that stopped, saved or not
  std::vector<std::int64_t> change_passes;  ///< the pass count at each of the first few changes

 private:
  void list_captured(StateList& list);

  bool follows_phases_;
  bool counts_steps_ = true;
  Action action_ = Action::none;
  bool recording_ = false;
  bool has_gone_back_ = false;  // a later call has loaded the checkpoint again, and adds no step
  std::optional<LoggedSteps> open_;
  std::optional<LoggedSteps> stopped_;
};

}  // namespace profsim
