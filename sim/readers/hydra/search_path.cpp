#include "readers/hydra/search_path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/parse.hpp"
#include "document/spelling.hpp"
#include "document/text_file.hpp"

namespace profsim::hydra {

namespace fs = std::filesystem;

void keep_package_header(std::string_view text, Node& map) {
  // Hydra reads no further, and stops at the first line that is not `# @KEY VALUE`, even at a comment.
  text = text.substr(0, 512);
  for (int number = 1; !text.empty() && map.is_map(); ++number) {
    std::string_view line = trimmed(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size() - 1, text.find('\n')) + 1);
    if (line.empty()) continue;
    if (!line.starts_with('#')) return;
    line = trimmed(line.substr(1));
    if (!line.starts_with('@')) return;
    if (line.substr(0, line.find(' ')) != package_key) continue;
    Node& header = map.set(package_key, Node::string(trimmed(line.substr(package_key.size()))));
    header.position = header.key_position = {map.position.source, number, 1};
  }
}

ConfigFile::ConfigFile(Node document) : content(std::move(document)) {
  if (const Node* header = content.find(package_key)) {
    package = header->text;
    if (package->empty() || package->find(' ') != std::string::npos)
      throw BadInput(header->position, "Hydra's header takes one package, as in '# @package _global_'");
  }
  if (const Node* list = content.find("defaults")) {
    if (!list->is_list()) throw BadInput(list->position, "Hydra's 'defaults' must be a list");
    defaults = *list;
  }
  if (!content.is_map()) return;
  content.erase(package_key);
  content.erase("defaults");
}

Node read_config(const fs::path& path, std::vector<std::string>& notes) {
  const Position origin = Position::in(path.string());
  const std::string text = read_text(path).text;
  Node document = parse_yaml(text, origin);
  if (document.is_null()) document = {.kind = Node::Kind::map, .position = {origin.source, 1, 1}};
  if (document.is_scalar()) throw BadInput(document.position, "a Hydra config must be a map or a list");
  keep_package_header(text, document);
  if (document.is_map() && document.find(package_key) == nullptr &&
      text.find("\n# @package ") != std::string::npos)
    notes.push_back(fmt::format("Hydra ignores the '# @package' line in {}, since other text comes before it",
                                path.string()));
  return document;
}

const ConfigFile& SearchPath::add_config(const std::string& name, Node document) {
  return configs_[config_file_name(name)].emplace(std::move(document));
}

const ConfigFile* SearchPath::find(const std::string& name, const Position& wanted_at) {
  const auto [known, is_new] = configs_.try_emplace(config_file_name(name));
  std::optional<ConfigFile>& config = known->second;
  for (auto folder = folders_.begin(); is_new && !config && folder != folders_.end(); ++folder) {
    const fs::path path = *folder / known->first;
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) continue;
    byte_count_ += std::min<std::uintmax_t>(fs::file_size(path, ignored), limits::document_bytes);
    if (byte_count_ > 2 * limits::document_bytes) {
      throw BadInput(wanted_at, fmt::format("the configs of this job are past the limit of {} MiB in all",
                                            2 * limits::document_bytes >> 20));
    }
    config.emplace(read_config(path, notes));
    opened_files_.push_back(path.string());
  }
  return config ? &*config : nullptr;
}

bool SearchPath::has_group(const std::string& group) const {
  std::error_code ignored;
  return std::ranges::any_of(
      folders_, [&](const fs::path& folder) { return fs::is_directory(folder / group, ignored); });
}

std::vector<std::string> SearchPath::options(const std::string& group) const {
  std::vector<std::string> names;
  for (const fs::path& folder : folders_) {
    for (const fs::path& file : configs_in(folder / group))
      names.push_back((file.extension() == ".yaml" ? file.stem() : file.filename()).string());
  }
  return names;
}

std::string config_file_name(const std::string& name) {
  return name.ends_with(".yaml") || name.ends_with(".yml") ? name : name + ".yaml";
}

std::vector<fs::path> configs_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    std::error_code ignored;
    if (config_file_name(name) == name && entry->is_regular_file(ignored)) files.push_back(folder / name);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace profsim::hydra
