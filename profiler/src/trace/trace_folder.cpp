#include "trace/trace_folder.hpp"

#include <unistd.h>

#include <array>

#include "recorder/settle.hpp"
#include "trace/chrome_trace.hpp"
#include "trace/trace_file.hpp"

namespace profsim::recorder {

std::string TraceFolder::save(Recording& recording, const Coverage& coverage) const {
  const auto& window = coverage.window;
  settle(recording, window ? static_cast<std::size_t>(window->step_count) : recording.steps.size());
  std::string folder = path;
  std::string stem = worker + ".rank" + std::to_string(rank) + "." + std::to_string(recording.start_ns);
  if (window) {
    const std::string place = std::string(name(window->phase)) + "-" + std::to_string(window->first_step);
    stem += "." + place;
    if (folder_per_window) folder += "/" + place;
  } else if (coverage.phase) {
    stem.append(".").append(name(*coverage.phase));
  }
  TraceFile file(folder, stem, gzip);
  write_chrome_trace(recording, {stem, rank, world_size, coverage}, file);
  return file.commit();
}

std::string default_worker_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return std::string(host.data()) + "_" + std::to_string(getpid());
}

}  // namespace profsim::recorder
