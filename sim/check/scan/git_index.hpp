#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace profsim {

/// The files that a repository tracks. Git itself is not run, since a repository's own settings can make it
/// run other programs.
class GitIndex {
 public:
  GitIndex() = default;
  explicit GitIndex(std::filesystem::path root);

  /// Whether it tracks the file, or any file in the folder.
  [[nodiscard]] bool tracks(const std::filesystem::path& path, bool is_folder) const;

 private:
  std::filesystem::path root_;
  std::vector<std::string> paths_;  ///< sorted
};

}  // namespace profsim
