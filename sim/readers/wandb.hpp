#pragma once

#include "document/node.hpp"

namespace profsim {

/// The config that Weights & Biases saved for a run, without the `value:` around each key. Any other as it
/// is.
Node without_wandb_wrappers(Node config);

}  // namespace profsim
