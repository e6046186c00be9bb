#pragma once

#include <string>

#include "document/position.hpp"

namespace profsim::hydra {

/// What keeps a composition from being known. It is thrown where nothing more can be composed.
struct Obstacle {
  std::string reason;
  Position position;
  /// Set if all that is lacking is this group's whole folder, as when a config was copied by itself.
  std::string absent_group;
};

}  // namespace profsim::hydra
