#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "profsim/phase.hpp"
#include "profsim/schedule.hpp"

namespace stateful {

using profsim::Phase;

/// What a user may expect of a Profiler: which kernels land in which trace.
struct Model {
  /// "NAME@STEP" for each kernel of one trace.
  using Kernels = std::vector<std::string>;

  std::int64_t& step() { return steps.at(static_cast<std::size_t>(phase)); }

  /// The steps left in the current window, this one included; 0 outside a window.
  std::int64_t steps_left() {
    const std::int64_t period = schedule.wait + schedule.warmup + schedule.active;
    const std::int64_t counted = step() - schedule.skip_first;
    const bool over = schedule.repeat > 0 && counted >= schedule.repeat * period;
    if (stopped || phase == Phase::sanity || counted < 0 || over) return 0;
    const std::int64_t left = period - counted % period;
    return left <= schedule.active ? left : 0;
  }

  [[nodiscard]] std::string next_kernel() const { return "k" + std::to_string(kernel_count); }

  void launch() {
    if (steps_left() > 0) open.push_back(next_kernel() + "@" + std::to_string(step()));
    ++kernel_count;
  }

  void end_window() {
    std::ranges::sort(open);
    if (!open.empty()) traces.push_back(open);
    open.clear();
  }

  profsim::ScheduleOptions schedule;
  std::array<std::int64_t, 5> steps{};
  Phase phase = Phase::train;
  bool stopped = false;
  int kernel_count = 0;
  Kernels open;
  std::vector<Kernels> traces;
};

}  // namespace stateful
