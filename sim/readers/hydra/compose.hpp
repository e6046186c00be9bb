#pragma once

#include <string>
#include <vector>

#include "document/node.hpp"
#include "readers/hydra/obstacle.hpp"
#include "readers/shell/script.hpp"

namespace profsim::hydra {

struct Composition {
  Node config = Node::map();  ///< as `--cfg job` prints it, so with its references still in it
  std::vector<Obstacle> obstacles;
  std::vector<std::string> files;  ///< that were read, besides the documents
  std::vector<std::string> notes;
};

/// Composes a job's config as Hydra 1.1 and later do, from the files round the first document, or with none,
/// from those that the command names. Later documents go over the first. Nothing is run. Throws BadInput.
/// A `# @package _global_` header marks an overlay, unless `first_is_whole_job` says otherwise.
Composition compose(const std::vector<Node>& documents, const ShellCommand& command,
                    bool first_is_whole_job = false);

}  // namespace profsim::hydra
