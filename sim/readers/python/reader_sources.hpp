#pragma once

#include <string_view>
#include <vector>

namespace profsim {

struct ReaderSource {
  std::string_view path;
  std::string_view text;
};

/// The files of tools/python/profsim_reader, as the build found them.
std::vector<ReaderSource> reader_sources();

}  // namespace profsim
