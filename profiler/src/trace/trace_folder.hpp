#pragma once

#include <string>

#include "trace/chrome_trace.hpp"

namespace profsim::recorder {

/// Where one worker's traces go, and what they are called.
struct TraceFolder {
  std::string path;
  std::string worker;
  int rank = 0;
  int world_size = 0;
  bool gzip = false;
  bool folder_per_window = false;

  /// Settles and writes a recording, and returns the file's path. Throws std::system_error.
  std::string save(Recording& recording, const Coverage& coverage) const;
};

/// The host's name and the process id, as in PyTorch's file names.
std::string default_worker_name();

}  // namespace profsim::recorder
