#include "trace_reading/child_process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {
bool is_forked_child = false;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
// A child has none of its parent's other threads, so all that they held would pass for a leak.
extern "C" int __lsan_is_turned_off() { return is_forked_child ? 1 : 0; }
// Children end with threads that are still running, which is what their tests are about.
extern "C" const char* __tsan_default_options() { return "atexit_sleep_ms=0:die_after_fork=0"; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace trace_reading {

std::string outcome_of_child(const std::function<void()>& body) {
  constexpr unsigned patience_s = 20;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    is_forked_child = true;
    alarm(patience_s);
    [&]() noexcept { body(); }();
    std::exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run a child");
  if (WIFEXITED(status)) return "exit " + std::to_string(WEXITSTATUS(status));
  return WTERMSIG(status) == SIGALRM ? "hung" : "signal " + std::to_string(WTERMSIG(status));
}

}  // namespace trace_reading
