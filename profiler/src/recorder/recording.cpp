#include "recorder/recording.hpp"

#include <algorithm>

namespace profsim::recorder {

std::uint32_t Recording::step_index_at(std::uint64_t time_ns) const {
  const auto next = std::partition_point(steps.begin(), steps.end(),
                                         [&](const StepSpan& step) { return step.start_ns <= time_ns; });
  return next == steps.begin() ? no_step : static_cast<std::uint32_t>(next - steps.begin() - 1);
}

}  // namespace profsim::recorder
