#include "cli/watch/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace profsim {
namespace {

constexpr std::array forwarded_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
// A shell's statuses.
constexpr int cannot_run = 126;
constexpr int not_found = 127;
constexpr int killed_base = 128;

/// Holds signals back for `sigwaitinfo`, for as long as it lives.
class HeldSignals {
 public:
  HeldSignals() : child_action_(std::signal(SIGCHLD, SIG_DFL)) {
    sigemptyset(&held_);
    sigaddset(&held_, SIGCHLD);
    for (const int number : forwarded_signals) sigaddset(&held_, number);
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  /// One that is still pending was meant for the child, and must not cost the report.
  ~HeldSignals() {
    const timespec no_wait{};
    while (sigtimedwait(&held_, nullptr, &no_wait) > 0) {
    }
    release();
  }

  void release() const {
    std::signal(SIGCHLD, child_action_);
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  [[nodiscard]] siginfo_t next() const {
    siginfo_t signal{};
    while (sigwaitinfo(&held_, &signal) < 0) {
    }
    return signal;
  }

 private:
  sighandler_t child_action_;
  sigset_t held_{};
  sigset_t before_{};
};

[[noreturn]] void become(const std::vector<std::string>& command, const Variables& variables,
                         int error_pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const int error = errno;
  std::ignore = write(error_pipe, &error, sizeof error);
  _exit(error == ENOENT ? not_found : cannot_run);
}

ExitStatus wait_for(pid_t child, const HeldSignals& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const siginfo_t signal = signals.next();
    // A key at the terminal signals the whole group, so the child has that one already.
    const bool is_typed =
        signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
    if (signal.si_signo != SIGCHLD && !is_typed && signal.si_pid != child) kill(child, signal.si_signo);
  }
  if (WIFSIGNALED(status)) return {killed_base + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

}  // namespace

std::string ExitStatus::text() const {
  if (signal != 0) return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", code);
}

void ExitStatus::repeat() const {
  std::fflush(nullptr);
  if (signal != 0) {
    const rlimit no_core{};  // it would replace the job's own
    setrlimit(RLIMIT_CORE, &no_core);
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  std::exit(code);
}

ChildEnd run_child(const std::vector<std::string>& command, const Variables& variables) {
  std::fflush(nullptr);
  const HeldSignals signals;
  std::array<int, 2> error_pipe{};
  if (pipe2(error_pipe.data(), O_CLOEXEC) != 0) return {{cannot_run}, errno};
  const pid_t child = fork();
  if (child == 0) {
    signals.release();
    become(command, variables, error_pipe[1]);
  }
  ChildEnd end{{cannot_run}, child < 0 ? errno : 0};
  close(error_pipe[1]);
  std::ignore = read(error_pipe[0], &end.start_error, sizeof end.start_error);
  close(error_pipe[0]);
  if (child > 0) end.status = wait_for(child, signals);
  return end;
}

}  // namespace profsim
