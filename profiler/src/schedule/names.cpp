#include <array>

#include "profsim/phase.hpp"
#include "profsim/schedule.hpp"

namespace profsim {

std::string_view name(Phase phase) {
  static constexpr std::array<std::string_view, 5> names{"train", "sanity", "val", "test", "predict"};
  return names.at(static_cast<std::size_t>(phase));
}

std::string_view name(Action action) {
  static constexpr std::array<std::string_view, 5> names{"NONE", "WARMUP", "RECORD", "RECORD_AND_SAVE",
                                                         "DEVICE_STOPPED"};
  return names.at(static_cast<std::size_t>(action));
}

}  // namespace profsim
