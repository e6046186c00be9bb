#pragma once

#include "search/verify/kept_steps.hpp"
#include "search/verify/packed_state.hpp"

namespace profsim {

/// A custom schedule in which every action is followed by every action somewhere. By moving a counter to the
/// right place in it before each step, a search lets any action come next.
class ActionPairs {
 public:
  /// Of the first `action_count` actions. With 3, the schedule never saves, which a policy may ask.
  explicit ActionPairs(int action_count) : action_count_(action_count) {}

  [[nodiscard]] int action_count() const { return action_count_; }
  [[nodiscard]] ScheduleSpec schedule() const;
  /// A step whose action is `now`, and whose successor's is `next`.
  [[nodiscard]] std::int64_t step_for(Action now, Action next = Action::none) const {
    return 2 * (static_cast<std::int64_t>(now) * action_count_ + static_cast<std::int64_t>(next));
  }

 private:
  int action_count_;
};

/// Maps each state to one of finitely many that behave the same from there on, which is what makes a search
/// hold for runs of any length.
class Reduction {
 public:
  /// Keeps the scenario by reference. With `keeps_few`, a reduced counter is an index into `kept_steps()`.
  Reduction(const Scenario& scenario, std::optional<ActionPairs> pairs, bool keeps_few);

  /// `returning` is the phase whose counter takes its choice to return, or sanity.
  void reduce(SearchState& state, Phase returning) const;
  /// Gives a reduced state its real counters back.
  void expand(SearchState& state) const;
  [[nodiscard]] const std::optional<KeptSteps>& kept_steps() const { return kept_; }
  /// The phase whose counter the next `step` moves, if it moves any.
  [[nodiscard]] std::optional<Phase> counter(const SearchState& state) const;
  /// Puts the phase's counter at `step`, and moves all that refers to it along.
  void move_counter(SearchState& state, Phase phase, std::int64_t step) const;
  [[nodiscard]] Action action_of(const SearchState& state, Phase phase) const {
    return oracle_.at(state.checker_state.step[phase]).action;
  }

 private:
  void wrap_counter(SearchState& state, Phase phase) const;
  void index_counters(SearchState& state, Phase returning) const;

  ScheduleOracle oracle_;
  std::optional<KeptSteps> kept_;
  std::optional<ActionPairs> pairs_;
  bool safe_;
  std::int64_t period_ = 0;  // 0 unless the schedule repeats without end
  std::int64_t last_step_ = 0;
};

}  // namespace profsim
