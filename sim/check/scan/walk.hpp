#pragma once

#include "scan/settings.hpp"

namespace profsim {

enum class FileKind : std::uint8_t { python, config, script, by_first_line };

struct ListedFile {
  std::string path;
  FileKind kind;
  bool is_named = false;     ///< on the command line
  bool is_declared = false;  ///< as a job, by the settings
};

struct Listing {
  std::vector<std::string> paths;  ///< as they were given
  std::vector<ListedFile> files;   ///< sorted, each once
  std::vector<BadInput> unread;
};

/// The files that are named, and those in the folders that could hold a job and are not ignored. Throws
/// BadInput for a path that is not there, and for bad settings.
Listing list_files(const std::vector<std::string>& paths, SettingsFinder& settings);

}  // namespace profsim
