#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "document/node.hpp"

namespace profsim {

/// Tells an option of a Hydra config group from a whole config, whether or not any config chooses it.
class ConfigGroups {
 public:
  /// The config above this file that could compose it.
  std::optional<std::filesystem::path> root_of(const std::filesystem::path& file, bool looks_like_option);

 private:
  struct Root {
    std::filesystem::path file;
    std::set<std::string> groups;  ///< the first folder of each entry of its defaults list
  };

  const std::vector<Root>& roots_in(const std::filesystem::path& folder);

  std::map<std::filesystem::path, std::vector<Root>> roots_;
};

}  // namespace profsim
