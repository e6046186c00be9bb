#pragma once

#include "world/policy.hpp"
#include "world/torch_profile.hpp"

namespace profsim {

/// Lightning's `PyTorchProfiler`: one torch profile for each Trainer call, stepped after every step function,
/// under a wrapper that counts each phase's steps apart but hands all of their actions to that one profile.
class LightningPolicy final : public Policy {
 public:
  struct Wrapper {
    PerPhase<std::int64_t> step;
    PerPhase<bool> finished;
    std::optional<Phase> phase;
    Action previous = Action::none;
    std::uint8_t stride = 1;  // 0 while sanity batches run on a release that does not count them

    bool operator==(const Wrapper&) const = default;
  };

  struct State {
    Wrapper wrapper;
    // Dropping the default schedule only drops Lightning's hold on the wrapper. Later calls still pass it to
    // torch, but nothing resets it or tells it the phase any more.
    bool wrapper_dropped = false;
    bool records_everything = false;

    bool operator==(const State&) const = default;
  };

  LightningPolicy(Stage& stage, TorchProfile& profile) : stage_(stage), profile_(profile) {}

  [[nodiscard]] Action action() const override { return profile_.state.action; }
  void begin_call() override;
  void end_call() override;
  void begin_epoch() override { stage_.tell<&Observer::range_opened>(RangeKind::epoch); }
  void end_epoch() override { stage_.tell<&Observer::range_closed>(RangeKind::epoch); }
  void begin_batch(Phase phase) override;
  void end_step_function(Phase phase, std::int64_t phase_length) override;
  void end_batch(Phase phase) override;
  [[nodiscard]] std::int64_t quiet_step_count() const override;
  void skip_steps(std::int64_t count) override;
  void list_state(StateList& list, const Schedule& schedule, const ScheduleCycle& cycle) override;

  State state;

 private:
  [[nodiscard]] bool is_too_short(std::int64_t phase_length) const;
  [[nodiscard]] bool wrapper_counts() const;
  [[nodiscard]] Action next_action() const;
  Action take_next_action();

  Stage& stage_;
  TorchProfile& profile_;
  Handler handler_ = Handler::none;
  bool told_batch_range_ = false;
};

}  // namespace profsim
