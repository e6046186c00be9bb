#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profsim {

/// Lines in the syntax of `.gitignore`. Git is not asked, since a container may lack it, an unpacked tree is
/// no repository, and a repository's own config can make it run a program.
class PathPatterns {
 public:
  /// They are relative to `folder`. Paths here are absolute and normal.
  explicit PathPatterns(const std::filesystem::path& folder);

  void add(std::string_view line);
  /// What the last line that matches says of the path itself: false for one that begins with `!`.
  [[nodiscard]] std::optional<bool> match(const std::filesystem::path& path, bool is_folder) const;
  /// Whether the file matches, or a folder that holds it.
  [[nodiscard]] bool covers(const std::filesystem::path& file) const;

 private:
  struct Pattern {
    std::vector<std::string> parts;
    bool is_negated = false;
    bool is_for_folders = false;
  };

  std::string prefix_;
  std::vector<Pattern> patterns_;
};

}  // namespace profsim
