#pragma once

#include "hosts/lightning/config.hpp"

// Finds a Trainer and a profiler wherever a config has them.
namespace profsim::hosts::lightning {

struct FoundTrainer {
  const Node* options = nullptr;
  const Node* holder = nullptr;  ///< the map that it is in, or itself if that is the whole config
  const Node* target = nullptr;  ///< its class, if one is named
  bool shares_map = false;       ///< with the model's own settings, as after `Trainer.from_argparse_args`
};

/// Each of these leaves out a copy of an earlier one, as a reference makes.
std::vector<FoundTrainer> find_trainers(const Node& config);
std::vector<const Node*> find_profilers(const Node& config);

/// Whether the config has a class path of Lightning's, or a key that only LightningCLI has.
bool names_lightning(const Node& config);
/// Whether these are Lightning's options, rather than another trainer's that are spelled alike.
bool are_lightnings(const Node& options);

}  // namespace profsim::hosts::lightning
