#include "world/period_skipper.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace profsim {
namespace {

/// A period's trial takes two more, and one runs after the skip.
constexpr std::int64_t periods_in_trial = 3;
/// In rounds. The budget has room for only a few such.
constexpr std::int64_t longest_period = 1 << 18;

/// How many more times the count can grow as it just has, and all behave the same.
std::int64_t repeats_of(const StateList::Entry& earlier, const StateList::Entry& now) {
  const std::int64_t growth = now.value - earlier.value;
  if (growth <= 0) return growth == 0 ? Schedule::forever : 0;
  const auto within = [growth](std::int64_t earlier_room, std::int64_t room) -> std::int64_t {
    if (growth >= earlier_room) return 0;
    return room == Schedule::forever ? room : std::max<std::int64_t>(room - 1, 0) / growth;
  };
  const bool is_cyclic = earlier.period != 0 && growth % earlier.period == 0;
  return std::max(within(earlier.steady_count, now.steady_count),
                  is_cyclic ? within(earlier.cyclic_count, now.cyclic_count) : 0);
}

std::int64_t repeats_of(const std::vector<StateList::Entry>& earlier,
                        const std::vector<StateList::Entry>& now) {
  std::int64_t count = earlier.size() == now.size() ? Schedule::forever : 0;
  for (std::size_t index = 0; index < now.size() && count > 0; ++index)
    count = std::min(count, repeats_of(earlier[index], now[index]));
  return count;
}

}  // namespace

void PeriodSkipper::look(Lister lister) {
  if (!memory_) memory_ = std::make_unique<Memory>(Memory{.spent_at_start = world_.spent()});
  std::vector<Search>& searches = memory_->searches;
  for (std::size_t level = 0; world_.running(); ++level) {
    if (level == searches.size()) searches.emplace_back();
    if (!visit(searches[level], lister)) return;
    searches[level] = {};
  }
}

/// Returns whether it skipped.
bool PeriodSkipper::visit(Search& search, Lister lister) {
  ++search.visit_count;
  if (search.period != 0) return search.visit_count == search.period && try_period(search, lister);
  seek_period(search, lister);
  return false;
}

/// Compares the loop and the world alone, since they decide what happens and are quick to list.
void PeriodSkipper::seek_period(Search& search, Lister lister) {
  const Entries& now = list_state(lister, false);
  const std::int64_t cost = std::max<std::int64_t>(world_.spent() - search.spent_at_mark, 1);
  if (repeats_of(search.mark, now) > periods_in_trial + 8 * world_.patience_ / cost) {
    search.period = std::exchange(search.visit_count, 0);
    search.mark = list_state(lister, true);
  } else if (search.visit_count >= longest_period) {
    // Looking costs several times what a round does, so a job that never recurs is mostly left alone.
    next_look_ = 2 * world_.spent() - memory_->spent_at_start;
    search = {};
  } else if (search.mark.empty() || search.visit_count >= search.reach) {
    if (!search.mark.empty()) search.reach *= 2;
    search.mark = now;
    search.spent_at_mark = world_.spent();
    search.visit_count = 0;
  }
}

/// An observer may still hold something from before the repeats, or be filling a list. It has settled once
/// each of its numbers has grown alike in two periods.
bool PeriodSkipper::try_period(Search& search, Lister lister) {
  StateList& list = memory_->list;
  list.growth_ = search.growth;
  const Entries& now = list_state(lister, true);
  if (repeats_of(search.mark, now) > 0) {
    std::vector<std::int64_t> growth(now.size());
    for (std::size_t index = 0; index < now.size(); ++index)
      growth[index] = now[index].value - search.mark[index].value;
    if (search.growth.empty()) {
      search.growth = std::move(growth);
      search.mark = now;
      search.visit_count = 0;
      return false;
    }
    if (growth == search.growth && skip(search, lister)) return true;
  }
  drop_period(search);
  return false;
}

bool PeriodSkipper::skip(Search& search, Lister lister) {
  StateList& list = memory_->list;
  const std::int64_t repeats = repeats_of(search.mark, list.entries_);
  std::int64_t count = repeats - 1;
  for (std::size_t index = 0; index < search.growth.size(); ++index) {
    if (search.growth[index] == 0) continue;
    count = std::min(count, (World::most_batches - list.entries_[index].value) / search.growth[index]);
  }
  const bool is_endless = repeats == Schedule::forever;
  if (!is_endless && count < list.least_count_) return false;
  list.is_endless_ = is_endless;
  list.skipped_count_ = is_endless ? 0 : count;
  list_state(lister, true);
  list.skipped_count_ = 0;
  if (is_endless) world_.stage_.progress = Stage::Progress::halted;
  return true;
}

/// The pause grows with the loop, so that trials which keep failing take a small share of it.
void PeriodSkipper::drop_period(Search& search) {
  if (&search == memory_->searches.data())
    next_look_ = world_.spent() + (world_.spent() - memory_->spent_at_start) / 4;
  search = {.reach = search.period};
}

const PeriodSkipper::Entries& PeriodSkipper::list_state(Lister lister, bool with_observers) {
  constexpr std::int64_t entries_per_event = 64;
  StateList& list = memory_->list;
  list.entries_.clear();
  list.least_count_ = 1;
  lister.list(lister.loop, list);
  world_.list_state(list);
  if (with_observers) world_.stage_.tell<&Observer::list_state>(std::ref(list));
  world_.budget_left_ -= std::ssize(list.entries_) / entries_per_event;
  return list.entries_;
}

}  // namespace profsim
