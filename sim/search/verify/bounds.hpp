#pragma once

#include <cstdint>
#include <vector>

#include "scenario/scenario.hpp"

namespace profsim {

/// How far `verify` looks. No bound limits the length of a script.
struct Bounds {
  // The largest of each number in a schedule.
  std::int64_t wait = 1;
  std::int64_t warmup = 1;
  std::int64_t active = 2;
  std::int64_t repeat = 2;
  std::int64_t skip_first = 1;

  /// How many of train, val, test and predict a script moves between. Past 1, it has sanity batches too.
  std::int64_t phase_count = 2;
  /// For one schedule. Past it, the search gives up.
  std::int64_t state_count = 20'000'000;

  // For Lightning's jobs.
  std::int64_t train_batch_count = 5;
  std::int64_t val_batch_count = 3;
  std::int64_t epoch_count = 2;

  /// Every valid schedule of numbers within the bounds, smaller ones first.
  [[nodiscard]] std::vector<ScheduleSpec> numbered_schedules() const;
  [[nodiscard]] std::vector<Phase> phases() const;
};

}  // namespace profsim
