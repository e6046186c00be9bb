#include "scan/git_index.hpp"

#include <algorithm>
#include <fstream>

namespace profsim {
namespace {

std::uint32_t big_endian(std::istream& index, int byte_count) {
  std::uint32_t number = 0;
  while (byte_count-- > 0) number = number << 8U | static_cast<std::uint8_t>(index.get());
  return number;
}

std::filesystem::path index_file(const std::filesystem::path& root) {
  // In a work tree or a submodule, .git is a file that names the real folder.
  std::string line;
  std::error_code unreadable;
  if (is_regular_file(root / ".git", unreadable)) std::getline(std::ifstream(root / ".git"), line);
  return root / (line.starts_with("gitdir: ") ? line.substr(8) : ".git") / "index";
}

}  // namespace

GitIndex::GitIndex(std::filesystem::path root) : root_(std::move(root)) {
  constexpr int bytes_before_flags = 60;
  constexpr std::uint32_t extended = 0x4000;
  std::ifstream index(index_file(root_), std::ios::binary);
  index.ignore(4);
  const std::uint32_t version = big_endian(index, 4);
  std::string path;
  for (std::uint32_t count = big_endian(index, 4); count > 0 && index; --count) {
    index.ignore(bytes_before_flags);
    const int flag_bytes = (big_endian(index, 2) & extended) != 0 ? 4 : 2;
    index.ignore(flag_bytes - 2);
    // Version 4 says how much of the path before to drop, and the others spell out each path.
    std::size_t dropped = version < 4 ? path.size() : 0;
    for (std::uint32_t byte = 0x80; version >= 4 && (byte & 0x80U) != 0 && index;) {
      byte = big_endian(index, 1);
      dropped = dropped << 7U | (byte & 0x7FU);
      if ((byte & 0x80U) != 0) ++dropped;
    }
    std::string rest;
    std::getline(index, rest, '\0');
    path.resize(path.size() - std::min(dropped, path.size()));
    path += rest;
    if (version < 4) index.ignore(7 - (bytes_before_flags + flag_bytes + std::ssize(rest)) % 8);
    paths_.push_back(path);
  }
  std::ranges::sort(paths_);
}

bool GitIndex::tracks(const std::filesystem::path& path, bool is_folder) const {
  const std::string name = path.lexically_relative(root_).generic_string() + (is_folder ? "/" : "");
  const auto found = std::ranges::lower_bound(paths_, name);
  return found != paths_.end() && (is_folder ? found->starts_with(name) : *found == name);
}

}  // namespace profsim
