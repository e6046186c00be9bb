#pragma once

#include <memory>

#include "world/world.hpp"

namespace profsim {

/// Skips whole periods of one loop. When the state at the top of a round recurs, but for counts that have
/// grown, the rounds in between repeat until a count meets one of its limits. If none ever does, the job is
/// endless, and the world halts. docs/reference/periods.md says why this is exact.
class PeriodSkipper {
 public:
  explicit PeriodSkipper(World& world)
      : world_(world),
        next_look_(world.skips_periods_ ? world.spent() + world.patience_ : Schedule::forever) {}

  /// Call at the top of each round. `list_loop(StateList&)` lists the loop's own state, which a skip moves
  /// on; at least one round is always left. Returns whether the job is still running.
  template <class ListLoop>
  bool begin_round(const ListLoop& list_loop) {
    if (world_.spent() >= next_look_ && world_.running()) [[unlikely]]
      look({&list_loop,
            [](const void* lister, StateList& list) { (*static_cast<const ListLoop*>(lister))(list); }});
    return world_.running();
  }

 private:
  using Entries = std::vector<StateList::Entry>;
  /// Keeps a loop that never looks free of any allocation.
  struct Lister {
    const void* loop;
    void (*list)(const void* loop, StateList& list);
  };

  /// Brent's search for a recurrence among its visits, and then the trial of what it found.
  struct Search {
    Entries mark;
    std::int64_t spent_at_mark = 0;
    std::int64_t visit_count = 0;  ///< since the mark
    std::int64_t reach = 1;        ///< the visits after which the mark moves
    std::int64_t period = 0;       ///< in visits, while one is on trial
    std::vector<std::int64_t> growth;
  };
  struct Memory {
    /// The first is visited by each round, and any other after each skip of the one before it. So a long wait
    /// is skipped, and then the cycles that are made of such waits.
    std::vector<Search> searches;
    StateList list;
    std::int64_t spent_at_start = 0;
  };

  void look(Lister lister);
  bool visit(Search& search, Lister lister);
  void seek_period(Search& search, Lister lister);
  bool try_period(Search& search, Lister lister);
  bool skip(Search& search, Lister lister);
  void drop_period(Search& search);
  const Entries& list_state(Lister lister, bool with_observers);

  World& world_;
  std::int64_t next_look_;
  std::unique_ptr<Memory> memory_;
};

/// Calls `run_round(index)` from `first` up to `end`, for a loop with no other state. Each round after the
/// first must do the same, at places that follow from its index in a straight line.
template <class RunRound>
void repeat_rounds(World& world, std::int64_t first, std::int64_t end, const RunRound& run_round) {
  std::int64_t index = first;
  const auto list_loop = [&](StateList& list) {
    list.flags(index == first);
    list.until(index, end);
    list.count(index);
  };
  for (PeriodSkipper periods(world); index < end && periods.begin_round(list_loop); ++index) run_round(index);
}

}  // namespace profsim
