#include "readers/wandb.hpp"

#include <algorithm>

namespace profsim {

Node without_wandb_wrappers(Node config) {
  const auto is_wrapped = [](const Node& item) {
    return item.key == "wandb_version" ||
           (item.find("value") != nullptr && item.items.size() == (item.find("desc") != nullptr ? 2U : 1U));
  };
  if (!config.is_map() || !std::ranges::all_of(config.items, is_wrapped)) return config;
  // It holds the run's command line and its environment.
  config.erase("_wandb");
  config.erase("wandb_version");
  for (Node& item : config.items) {
    Node value = std::move(*item.find("value"));
    value.key = item.key;
    std::ranges::replace(value.key, '/', '.');
    value.key_position = item.key_position;
    item = std::move(value);
  }
  return config;
}

}  // namespace profsim
