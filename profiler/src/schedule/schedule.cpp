#include "profsim/schedule.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace profsim {
namespace {

// Keeps the sum of a schedule's numbers within 64 bits.
constexpr std::int64_t largest_number = 1'000'000'000'000'000'000;

[[noreturn]] void refuse(const char* argument, std::int64_t value, std::int64_t least) {
  throw InvalidScheduleNumber(argument,
                              std::string(argument) + " is " + std::to_string(value) + ", and must be " +
                                  (value < least ? std::to_string(least) + " or more" : "at most 10^18"));
}

void require_range(const char* argument, std::int64_t value, std::int64_t least) {
  const bool is_in_range = value >= least && value <= largest_number;
  if (!is_in_range) refuse(argument, value, least);
}

}  // namespace

Schedule::Schedule(const ScheduleOptions& options) : options_(options) {
  require_range("wait", options.wait, 0);
  require_range("warmup", options.warmup, 0);
  require_range("active", options.active, 1);
  require_range("repeat", options.repeat, 0);
  require_range("skip_first", options.skip_first, 0);
  period_ = options.wait + options.warmup + options.active;
  origin_ = options.skip_first - (options.skip_first_wait ? options.wait : 0);
  if (options.repeat > 0 && options.repeat <= (forever - largest_number) / period_) {
    end_ = origin_ + options.repeat * period_;
  }
  set_fractions();
}

Schedule Schedule::cycling(std::vector<Action> actions) {
  if (actions.empty()) throw std::invalid_argument("the list of actions is empty");
  if (std::ranges::count(actions, Action::device_stopped) > 0) {
    throw std::invalid_argument("a schedule must not return DEVICE_STOPPED");
  }
  Schedule schedule;
  schedule.period_ = std::ssize(actions);
  const bool constant = std::ranges::count(actions, actions.front()) == schedule.period_;
  schedule.steady_counts_.assign(actions.size(), constant ? forever : 1);
  for (std::size_t index = actions.size() - 1; index > 0 && !constant; --index) {
    if (actions[index - 1] == actions[index]) {
      schedule.steady_counts_[index - 1] += schedule.steady_counts_[index];
    }
  }
  schedule.actions_ = std::move(actions);
  return schedule;
}

Schedule Schedule::stretches(std::vector<Action> actions, const std::vector<std::int64_t>& step_counts) {
  if (actions.size() != step_counts.size())
    throw std::invalid_argument("each action needs one count of steps");
  Schedule schedule = cycling(std::move(actions));
  schedule.period_ = forever;
  std::int64_t end = 0;
  for (const std::int64_t count : step_counts) {
    require_range("a count of steps", count, 1);
    require_range("the sum of the counts", end += count, 1);
    schedule.stretch_ends_.push_back(end);
  }
  schedule.stretch_ends_.back() = forever;
  return schedule;
}

std::size_t Schedule::stretch_of(std::int64_t step) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(stretch_ends_, step) - stretch_ends_.begin());
}

void Schedule::set_fractions() {
  constexpr std::int64_t quick_count = std::int64_t{1} << 31;
  if (period_ >= quick_count) return;
  quick_end_ = std::min(end_, origin_ + quick_count);
  reciprocal_ = std::numeric_limits<std::uint64_t>::max() / static_cast<std::uint64_t>(period_) + 1;
  warmup_fraction_ = reciprocal_ * static_cast<std::uint64_t>(options_.wait);
  record_fraction_ = warmup_fraction_ + reciprocal_ * static_cast<std::uint64_t>(options_.warmup);
  save_fraction_ = reciprocal_ * static_cast<std::uint64_t>(period_ - 1);
}

Action Schedule::action_by_division(std::int64_t step) const {
  if (step < options_.skip_first || step >= end_) return Action::none;
  const std::int64_t place = place_of(step);
  if (!actions_.empty())
    return actions_[stretch_ends_.empty() ? static_cast<std::size_t>(place) : stretch_of(step)];
  if (place < options_.wait) return Action::none;
  if (place < options_.wait + options_.warmup) return Action::warmup;
  return place + 1 < period_ ? Action::record : Action::record_and_save;
}

std::int64_t Schedule::steady_step_count(std::int64_t step) const {
  if (step >= end_) return forever;
  if (step < options_.skip_first) return options_.skip_first - step;
  if (!stretch_ends_.empty()) {
    const std::int64_t end = stretch_ends_[stretch_of(step)];
    return end == forever ? forever : end - step;
  }
  const std::int64_t place = place_of(step);
  if (!actions_.empty()) return steady_counts_[static_cast<std::size_t>(place)];
  if (place < options_.wait) return options_.wait - place;
  if (place < options_.wait + options_.warmup) return options_.wait + options_.warmup - place;
  return std::max<std::int64_t>(1, period_ - 1 - place);
}

std::int64_t Schedule::cycle_at(std::int64_t step) const {
  return step < options_.skip_first ? 0 : (step - origin_) / period_;
}

bool Schedule::ever_saves() const {
  return actions_.empty() || std::ranges::count(actions_, Action::record_and_save) > 0;
}

}  // namespace profsim
