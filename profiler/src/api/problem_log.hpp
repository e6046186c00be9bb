#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "policy/listener.hpp"
#include "profsim/profiler.hpp"

namespace profsim::recorder {

/// Keeps a profiler's problems, and tells the user's handler. Any thread may call it.
class ProblemLog {
 public:
  using Problem = Profiler::Problem;

  explicit ProblemLog(std::function<void(const Problem&)> handler) : handler_(std::move(handler)) {}

  /// The message is the pieces, joined.
  void report(Problem::Kind kind, std::initializer_list<std::string_view> pieces) noexcept;
  /// The message begins with the window's steps.
  void report(Problem::Kind kind, const Window& window, std::string_view what, std::string_view why) noexcept;

  /// If this thread is inside the handler, which has called `exit`, lets later problems be printed instead.
  void leave_handler() noexcept;

  [[nodiscard]] bool empty() const noexcept;
  [[nodiscard]] std::vector<Problem> kept() const;

 private:
  void tell(const Problem& problem);

  const std::function<void(const Problem&)> handler_;
  std::mutex handler_mutex_;
  std::atomic<std::thread::id> handler_thread_;
  bool handler_exited_ = false;
  mutable std::mutex mutex_;
  std::vector<Problem> kept_;
  bool empty_ = true;
};

/// What happens to a problem when the user gave no handler.
void print_problem(const char* message);

}  // namespace profsim::recorder
