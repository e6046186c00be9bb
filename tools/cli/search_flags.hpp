#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

// What the commands that may run for long share.
namespace profsim {

/// Throws InputError, naming the flag, unless the value is from `least` to `most`.
std::int64_t flag_within(const std::string& flag, std::int64_t value, std::int64_t least, std::int64_t most);

/// The value of `--threads`, or one for each core.
std::size_t thread_count_from(const std::optional<std::int64_t>& flag);

/// From here on, the first Ctrl-C, kill or hang-up only makes `was_interrupted` true. A second of that kind
/// ends the process.
void catch_interrupt();
bool was_interrupted();

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

/// One line on standard error that is written over, and gone at the end. It shows only on a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& text) const;

 private:
  bool on_terminal_;
};

}  // namespace profsim
