#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"

namespace profsim::hydra {

/// The key under which a document keeps its `# @package` header.
inline constexpr std::string_view package_key = "@package";

/// Adds that key to the map that `text` was parsed into, if the text has the header.
void keep_package_header(std::string_view text, Node& map);

/// One config, in the three parts that Hydra treats differently.
struct ConfigFile {
  explicit ConfigFile(Node document);

  Node content;
  Node defaults;  ///< null if it has no defaults list
  std::optional<std::string> package;
};

/// Reads the document of a config, and adds a note if it has a header that does not count. Throws BadInput.
Node read_config(const std::filesystem::path& path, std::vector<std::string>& notes);

/// The folders in which configs are looked up by names such as "trainer/gpu". Only regular files are opened.
class SearchPath {
 public:
  void add_folder(std::filesystem::path folder) { folders_.push_back(std::move(folder)); }
  /// Gives a config that has been read already.
  const ConfigFile& add_config(const std::string& name, Node document);

  /// Null if there is none. The config lasts as long as this does. Throws BadInput.
  const ConfigFile* find(const std::string& name, const Position& wanted_at);
  [[nodiscard]] bool has_group(const std::string& group) const;
  /// The group's configs, in order.
  [[nodiscard]] std::vector<std::string> options(const std::string& group) const;
  [[nodiscard]] const std::vector<std::string>& opened_files() const { return opened_files_; }

  std::vector<std::string> notes;
  /// False if Hydra also looks somewhere that is not known here.
  bool is_complete = true;

 private:
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::optional<ConfigFile>> configs_;
  std::vector<std::string> opened_files_;
  std::uintmax_t byte_count_ = 0;
};

/// With ".yaml", unless it has an extension that Hydra knows.
std::string config_file_name(const std::string& name);

/// The `.yaml` and `.yml` files in a folder, in order.
std::vector<std::filesystem::path> configs_in(const std::filesystem::path& folder);

}  // namespace profsim::hydra
