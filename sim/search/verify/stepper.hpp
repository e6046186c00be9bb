#pragma once

#include <stdexcept>

#include "search/counterexamples/subject.hpp"
#include "search/verify/path.hpp"
#include "search/verify/reduction.hpp"

namespace profsim {

/// Takes single calls from any state, on the same World that `check` runs.
template <PolicyKind Policy>
class Stepper final : private Observer {
 public:
  /// Keeps the scenario and the coverage by reference.
  Stepper(const Scenario& scenario, std::optional<ActionPairs> pairs, bool keeps_few, const Subject& subject,
          RowCoverage& rows)
      : pairs_(pairs),
        rows_(rows),
        checker_(scenario),
        // The search restores reduced states, in which the counts are not those of any one run.
        world_(scenario, observers_,
               {.budget = Schedule::forever, .tables = subject.options.tables, .asserts_invariants = false}),
        reduction_(scenario, pairs, keeps_few),
        from_{world_.state(), checker_.checker_state()},
        unpacked_(from_) {}

  /// Nothing if the profiler could not be made. Call it before any other.
  [[nodiscard]] std::optional<SearchState> first_state(Action action) const {
    if (!world_.running()) return std::nullopt;
    SearchState state = from_;
    if (!pairs_) return state;
    for (const Phase phase : data_phases) {
      const bool counted = Policy == PolicyKind::safe || phase == Phase::train;
      if (counted) reduction_.move_counter(state, phase, pairs_->step_for(action));
    }
    // PyTorch asks for the first action as the profile is made.
    if (Policy == PolicyKind::upstream) state.world.torch.action = state.world.torch.scheduled = action;
    return state;
  }

  void go_to(const PackedState& state) {
    unpack<Policy>(state, from_);
    reduction_.expand(from_);
  }
  [[nodiscard]] const std::optional<KeptSteps>& kept_steps() const { return reduction_.kept_steps(); }

  /// The phase for which a `step` may choose the next action or kept step, or sanity if there is none.
  [[nodiscard]] Phase chooser() const {
    return pairs_ || kept_steps() ? reduction_.counter(from_).value_or(Phase::sanity) : Phase::sanity;
  }
  [[nodiscard]] bool may_return(Phase phase) const {
    return phase != Phase::sanity && kept_steps()->may_return(from_.checker_state.step[phase] + 1);
  }

  /// Returns whether the job goes on.
  bool take(const Edge& edge) {
    if (pairs_ && edge.counter != Phase::sanity) {
      const Action now = reduction_.action_of(from_, edge.counter);
      reduction_.move_counter(from_, edge.counter, pairs_->step_for(now, edge.chosen));
    }
    world_.restore(from_.world);
    checker_.restore(from_.checker_state);
    if (pairs_ && edge.counter != Phase::sanity) {
      reduction_.move_counter(from_, edge.counter,
                              pairs_->step_for(reduction_.action_of(from_, edge.counter)));
    }
    device_was_asked_ = false;
    if (edge.call) world_.apply(*edge.call);
    const bool goes_on = edge.call && world_.running();
    goes_on ? checker_.end_call() : world_.apply(event::JobEnds{});
    return goes_on;
  }

  [[nodiscard]] SearchState reached(const Edge& edge) const {
    SearchState state{world_.state(), checker_.checker_state()};
    reduction_.reduce(state, edge.returns ? edge.counter : Phase::sanity);
    return state;
  }
  [[nodiscard]] const std::vector<Violation>& violations() const { return checker_.violations(); }
  /// Whether the last call could have gone otherwise with other faults armed. The safe policy meets a fault
  /// only by calling the device or writing a trace. PyTorch also asks whether the device gave up.
  [[nodiscard]] bool faults_mattered() const { return device_was_asked_ || Policy == PolicyKind::upstream; }

  void require_whole(const PackedState& packed, const SearchState& state) {
    unpack<Policy>(packed, unpacked_);
    if (unpacked_ != state) throw std::logic_error("a part of the state is missing from packed_state.hpp");
  }

 private:
  void moved(Action source, ActionEvent input) override { rows_.moved(source, input); }
  void recorder_called(RecorderEvent call, bool succeeded) override {
    device_was_asked_ = true;
    rows_.recorder_called(call, succeeded);
  }
  void saved(Destination /*destination*/, const Window* /*window*/) override { device_was_asked_ = true; }
  void lost(const Window& /*window*/, Loss /*loss*/) override { device_was_asked_ = true; }

  std::optional<ActionPairs> pairs_;
  RowCoverage& rows_;
  bool device_was_asked_ = false;
  Checker checker_;
  std::array<Observer*, 2> observers_{&checker_, this};
  World world_;
  Reduction reduction_;
  SearchState from_;
  SearchState unpacked_;
};

}  // namespace profsim
