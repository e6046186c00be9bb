#include "scan/path_patterns.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "document/spelling.hpp"

namespace profsim {
namespace {

std::vector<std::string> parts_of_pattern(std::string_view pattern) {
  std::vector<std::string> parts = split_at(pattern, '/');
  for (std::string& part : parts) {
    const bool escapes_slash = &part != &parts.back() && part.ends_with('\\') && !part.ends_with("\\\\");
    if (escapes_slash) part.pop_back();
    if (part.size() > 2 && part.find_first_not_of('*') == std::string::npos) part = "**";
  }
  return parts;
}

/// Only the last `**` needs to be tried again, as with `*` in a name.
bool parts_match(const std::vector<std::string>& pattern, const std::vector<std::string>& names) {
  std::size_t part = 0;
  std::size_t name = 0;
  std::size_t retry_part = 0;
  std::size_t retry_name = 0;
  while (name < names.size()) {
    if (part < pattern.size() && pattern[part] == "**") {
      retry_part = ++part;
      retry_name = name;
    } else if (part < pattern.size() && fnmatch(pattern[part].c_str(), names[name].c_str(), 0) == 0) {
      ++part;
      ++name;
    } else if (retry_part > 0) {
      part = retry_part;
      name = ++retry_name;
    } else {
      return false;
    }
  }
  return part == pattern.size();
}

}  // namespace

PathPatterns::PathPatterns(const std::filesystem::path& folder) : prefix_((folder / "").string()) {}

void PathPatterns::add(std::string_view line) {
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  if (line.empty() || line.starts_with('#')) return;
  Pattern pattern{.is_negated = line.starts_with('!'), .is_for_folders = line.ends_with('/')};
  if (pattern.is_negated) line.remove_prefix(1);
  if (pattern.is_for_folders) line.remove_suffix(1);
  const bool is_anchored = line.find('/') != std::string_view::npos;
  pattern.parts = parts_of_pattern(line.substr(line.starts_with('/') ? 1 : 0));
  if (!is_anchored) pattern.parts.insert(pattern.parts.begin(), "**");
  // `a/**` is what lies inside `a`, and not `a` itself.
  if (pattern.parts.back() == "**") pattern.parts.emplace_back("*");
  patterns_.push_back(std::move(pattern));
}

std::optional<bool> PathPatterns::match(const std::filesystem::path& path, bool is_folder) const {
  if (patterns_.empty() || !path.native().starts_with(prefix_)) return std::nullopt;
  const std::vector<std::string> names =
      split_at(std::string_view(path.native()).substr(prefix_.size()), '/');
  const auto last = std::find_if(patterns_.rbegin(), patterns_.rend(), [&](const Pattern& pattern) {
    return (is_folder || !pattern.is_for_folders) &&
           fnmatch(pattern.parts.back().c_str(), names.back().c_str(), 0) == 0 &&
           parts_match(pattern.parts, names);
  });
  return last == patterns_.rend() ? std::nullopt : std::optional(!last->is_negated);
}

bool PathPatterns::covers(const std::filesystem::path& file) const {
  for (std::filesystem::path path = file; path.native().size() > prefix_.size(); path = path.parent_path()) {
    if (const std::optional<bool> matches = match(path, path != file)) return *matches;
  }
  return false;
}

}  // namespace profsim
