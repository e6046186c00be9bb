#include "watch/group_witness.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "document/signals_held.hpp"

namespace profsim {
namespace {

std::uint64_t signals_held_by(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::uint64_t mask = 0;
  for (std::string word; status >> word;) {
    if (word == "ShdPnd:") status >> std::hex >> mask;
  }
  return mask;
}

void end_witness(pid_t process, int input) {
  if (input >= 0) close(input);
  if (process <= 0) return;
  kill(process, SIGKILL);
  waitpid(process, nullptr, 0);
}

}  // namespace

GroupWitness::~GroupWitness() { end_witness(process_, input_); }

void GroupWitness::start() {
  process_ = input_ = -1;
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const SignalsHeld inherited;
  process_ = fork();
  if (process_ == 0) {
    dup2(ends[0], STDIN_FILENO);
    execl("/bin/cat", "cat", static_cast<char*>(nullptr));
    _exit(1);
  }
  close(ends[0]);
  input_ = ends[1];
}

bool GroupWitness::also_got(int signal) {
  constexpr int most_looks = 20;
  constexpr std::chrono::milliseconds pause(5);
  const std::uint64_t bit = std::uint64_t{1} << static_cast<unsigned>(signal - 1);
  for (int looks = 0; ((earlier_signals_ | signals_held_by(process_)) & bit) == 0; ++looks) {
    if (looks == most_looks) return false;
    std::this_thread::sleep_for(pause);
  }
  // Only a new process forgets a signal.
  const pid_t old_process = process_;
  const int old_input = input_;
  start();
  earlier_signals_ = (earlier_signals_ | signals_held_by(old_process)) & ~bit;
  end_witness(old_process, old_input);
  return true;
}

}  // namespace profsim
