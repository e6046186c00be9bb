#pragma once

#include <string>
#include <vector>

#include "readers/hydra/arguments.hpp"
#include "readers/hydra/obstacle.hpp"
#include "readers/hydra/search_path.hpp"

namespace profsim::hydra {

/// A config, and the dotted path at which its content goes.
struct Layer {
  const ConfigFile* config = nullptr;
  std::string package;
};

struct DefaultsList {
  std::vector<Layer> layers;  ///< in the order in which they are merged
  std::vector<Obstacle> unread;
};

/// Follows the defaults lists from the config `primary`. `choices` are the overrides that name groups.
/// Throws BadInput for a list that Hydra rejects whatever is chosen, for configs that include each other and
/// past the limits, and Obstacle where Hydra would stop for another reason.
DefaultsList expand_defaults(SearchPath& search_path, const std::string& primary,
                             const std::vector<Override>& choices);

}  // namespace profsim::hydra
