#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace profsim {

/// The files at or under `path` that are named as traces are, in order and each once, through links too.
/// What is passed over is added to `notes`. Throws BadInput if there is no such path.
std::vector<std::filesystem::path> trace_files(const std::filesystem::path& path,
                                               std::vector<std::string>& notes);

}  // namespace profsim
