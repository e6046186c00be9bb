#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "readers/hydra/arguments.hpp"

namespace profsim::hydra {

/// A config that grows by OmegaConf's rules. Each value keeps the position that it came with.
/// Both changes throw Obstacle where Hydra would stop, and BadInput past the limits.
class MergedConfig {
 public:
  void merge(const Node& content, const std::string& package);
  /// With `is_closed`, the config has all of the job's keys, so a new one needs a `+`.
  /// Otherwise, returns false if it took a key that Hydra would not take.
  bool apply(const Override& change, bool is_closed);

  Node root = Node::map();

 private:
  using Path = std::vector<std::string>;

  void merge_maps(Node& base, const Node& later, Path& path, const Override* closed_to);
  void merge_values(Node& base, const Node& later, Path& path, const Override* closed_to);
  bool update(const Override& change, Path path, bool is_closed);
  bool remove(const Override& change, const Path& path, bool is_closed);
  /// The value at the path, through references, or null. A reference that needs more than that stands.
  const Node* select(const Path& path, std::size_t depth = 0);
  void spend(std::size_t count, const Position& position);
  void charge(const Node& value, std::size_t depth);

  std::size_t work_ = 0;
};

}  // namespace profsim::hydra
