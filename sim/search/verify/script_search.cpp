#include "search/verify/script_search.hpp"

#include <algorithm>
#include <set>

#include "hosts/registry.hpp"
#include "search/verify/state_set.hpp"
#include "search/verify/stepper.hpp"

namespace profsim {
namespace {

/// One way to leave a state.
struct Move {
  std::optional<Call> call;  ///< none ends the job
  Action chosen = Action::none;
  std::uint32_t armed_fault = 0;  ///< the bit of StateId::faults that it sets
  bool returns = false;
};

std::vector<Move> moves_within(const Bounds& bounds, int action_count, bool keeps_few) {
  std::vector<Move> moves{{}};
  for (const Call call : all_of<Call>) {
    if (call < Call::phase_train || call == Call::raise) moves.push_back({call});
    if (call <= Call::raise) continue;
    moves.push_back(
        {call, Action::none, 1U << (static_cast<int>(call) - static_cast<int>(Call::fail_handler))});
  }
  for (int action = 1; action < action_count; ++action)
    moves.push_back({Call::step, static_cast<Action>(action)});
  if (keeps_few) moves.push_back({.call = Call::step, .returns = true});
  for (const Phase phase : bounds.phases()) {
    moves.push_back({static_cast<Call>(static_cast<int>(Call::phase_train) + static_cast<int>(phase))});
  }
  return moves;
}

template <PolicyKind Policy>
class ScriptSearch {
 public:
  ScriptSearch(const SearchedProfiler& profiler, const Bounds& bounds, const Subject& subject)
      : subject_(subject),
        state_limit_(static_cast<std::size_t>(bounds.state_count)),
        action_count_(profiler.any_action ? profiler.any_action->action_count() : 1),
        moves_(moves_within(bounds, action_count_, profiler.keeps_few)),
        scenario_(empty_script(profiler)),
        stepper_(scenario_, profiler.any_action, profiler.keeps_few, subject, found_.rows) {}

  Exploration run() {
    note_violations({});
    for (int action = 0; action < action_count_; ++action) {
      const Edge edge{.chosen = static_cast<Action>(action)};
      if (const auto state = stepper_.first_state(edge.chosen)) keep(*state, edge);
    }
    std::uint32_t index = 0;
    for (; index < queue_.size() && queue_.size() <= state_limit_; ++index) expand(index);
    found_.closed = found_.closed && index == queue_.size();
    found_.state_count = std::ssize(queue_);
    return std::move(found_);
  }

 private:
  // A shortcut is the core that a move leads to whichever faults are armed, or one of these.
  static constexpr std::uint32_t no_shortcut = ~std::uint32_t{0};
  static constexpr std::uint32_t job_ends = no_shortcut - 1;

  void expand(std::uint32_t index) {
    const StateId from = queue_[index];
    stepper_.go_to(states_[from]);
    const Phase chooser = stepper_.chooser();
    shortcuts_.resize(states_.core_count() * moves_.size(), no_shortcut);
    std::uint32_t* next_shortcut = &shortcuts_[from.core * moves_.size()];
    for (const Move& move : moves_) {
      std::uint32_t& shortcut = *next_shortcut++;
      if ((from.faults & move.armed_fault) != 0 || (move.chosen != Action::none && chooser == Phase::sanity))
        continue;
      if (move.returns && !stepper_.may_return(chooser)) continue;
      ++found_.transition_count;
      const Edge edge{index, move.call, move.call == Call::step ? chooser : Phase::sanity, move.chosen,
                      move.returns};
      if (shortcut == no_shortcut) {
        shortcut = follow(edge);
      } else if (shortcut != job_ends) {
        enqueue({shortcut, from.faults | move.armed_fault}, edge);
      }
    }
  }

  /// Returns the move's shortcut.
  std::uint32_t follow(const Edge& edge) {
    const bool goes_on = stepper_.take(edge);
    const std::uint32_t core = goes_on ? keep(stepper_.reached(edge), edge) : job_ends;
    if (stepper_.violations().empty()) return stepper_.faults_mattered() ? no_shortcut : core;
    note_violations(edge);
    return no_shortcut;
  }

  std::uint32_t keep(const SearchState& state, const Edge& edge) {
    PackedState packed;
    if (!pack<Policy>(state, packed)) [[unlikely]] {
      found_.closed = false;
      return no_shortcut;
    }
    const StateId id = states_.identify(packed);
    if (enqueue(id, edge)) stepper_.require_whole(packed, state);
    return id.core;
  }

  bool enqueue(StateId id, const Edge& edge) {
    if (!states_.insert(id)) return false;
    queue_.push_back(id);
    edges_.push_back(edge);
    return true;
  }

  /// The first path to a violation is a shortest one, but for the first that ends the job, which adds no
  /// call.
  void note_violations(const Edge& edge) {
    constexpr int most_replays = 8;  // since one that leaps over cycles may use up its budget
    for (const Violation& violation : stepper_.violations()) {
      if (found_.shortest.contains(violation) && (edge.call || !ended_.insert(violation).second)) continue;
      if (stepper_.kept_steps() && ++replay_counts_[violation] > most_replays) continue;
      const Scenario scenario = scenario_along(Path(edges_, edge));
      std::erase(found_.unconfirmed, violation);
      if (subject_.checker(scenario).saw(violation)) found_.offer(violation, scenario);
      if (!found_.shortest.contains(violation)) found_.unconfirmed.push_back(violation);
    }
  }

  [[nodiscard]] Scenario scenario_along(Path path) const {
    Scenario scenario = scenario_;
    const std::optional<KeptSteps>& kept = stepper_.kept_steps();
    scenario.own_code = kept ? path.script_through(*kept, ScheduleOracle(scenario_)) : std::move(path.script);
    if (action_count_ == 1) return scenario;
    const bool must_save = Policy == PolicyKind::safe && action_count_ == 4;
    if (must_save && std::ranges::count(path.actions, Action::record_and_save) == 0) {
      path.actions.push_back(Action::record_and_save);
    }
    scenario.profiler.schedule.actions = std::move(path.actions);
    return scenario;
  }

  const Subject& subject_;
  std::size_t state_limit_;
  int action_count_;
  std::vector<Move> moves_;
  Scenario scenario_;
  Exploration found_;
  Stepper<Policy> stepper_;

  StateSet states_;
  std::vector<StateId> queue_;
  std::vector<Edge> edges_;
  std::vector<std::uint32_t> shortcuts_;  // for each core, then each move
  std::set<Violation> ended_;
  std::map<Violation, int> replay_counts_;
};

}  // namespace

Scenario empty_script(const SearchedProfiler& profiler) {
  Scenario scenario = find_host("script")->blank;
  scenario.profiler = profiler.spec;
  scenario.stack.torch = profiler.torch;
  if (profiler.any_action) scenario.profiler.schedule = profiler.any_action->schedule();
  return scenario;
}

Exploration search_scripts(const SearchedProfiler& profiler, const Bounds& bounds, const Subject& subject) {
  return profiler.spec.policy == PolicyKind::safe
             ? ScriptSearch<PolicyKind::safe>(profiler, bounds, subject).run()
             : ScriptSearch<PolicyKind::upstream>(profiler, bounds, subject).run();
}

}  // namespace profsim
