#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Each of these throws BadInput.
namespace profsim {

struct NewContent {
  std::filesystem::path path;
  std::string bytes;
};

/// Writes all of the files or none. Each keeps its owner, mode and links. A read-only file is refused, to
/// root too.
void write_files(const std::vector<NewContent>& files);
inline void write_file(const std::filesystem::path& path, std::string bytes) {
  write_files({{path, std::move(bytes)}});
}

/// A kind of file that profsim makes, and so may replace.
struct OutputKind {
  std::string_view name;                    ///< such as "a SARIF log"
  bool (*is_ours)(std::string_view start);  ///< given the first few thousand bytes
};

/// Refuses a path that holds anything but an earlier output of this kind.
void require_replaceable(const std::filesystem::path& path, const OutputKind& kind);

/// Writes an output, and makes its folder, if the path is replaceable.
void write_output(const std::filesystem::path& path, const OutputKind& kind, std::string bytes);

}  // namespace profsim
