#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "watch/child.hpp"

namespace profsim {

/// What the command shares with the hook in each of the job's processes, for one run. It lies inside the
/// output folder, so that other nodes see it wherever they see that. See docs/reference/watch.md.
class RunFolder {
 public:
  /// Throws InputError, as when a file that is no capture has a capture's name.
  explicit RunFolder(std::filesystem::path out);
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// What makes Python load the hook.
  [[nodiscard]] Variables variables() const;

  /// Once the job has ended: completes the captures of processes that died, writes those of ranks that had no
  /// profiler, and returns the run's captures in the order of their ranks.
  [[nodiscard]] std::vector<std::filesystem::path> collect_captures() const;

 private:
  void recover_journals() const;
  void write_bare_capture(const std::string& name, bool was_watched) const;

  std::filesystem::path out_;
  std::filesystem::path path_;
};

}  // namespace profsim
