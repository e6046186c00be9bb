#include "cli/search_flags.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "document/spelling.hpp"
#include "profsim/input_error.hpp"
#include "search/counterexamples/workers.hpp"

namespace profsim {
namespace {

volatile std::sig_atomic_t interrupt_came = 0;

void note_interrupt(int signal) {
  interrupt_came = 1;
  std::signal(signal, SIG_DFL);
}

}  // namespace

void catch_interrupt() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, note_interrupt) == SIG_IGN && signal == SIGHUP)
      std::signal(signal, SIG_IGN);  // nohup
  }
}

bool was_interrupted() { return interrupt_came != 0; }

std::int64_t flag_within(const std::string& flag, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return value;
  throw InputError(
      fmt::format("{} must be from {} to {}; found {}", flag, grouped(least), grouped(most), value));
}

std::size_t thread_count_from(const std::optional<std::int64_t>& flag) {
  return flag ? static_cast<std::size_t>(flag_within("--threads", *flag, 1, 1024)) : core_count();
}

ProgressLine::ProgressLine() {
  const char* terminal = std::getenv("TERM");
  on_terminal_ = isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void ProgressLine::show(const std::string& text) const {
  if (on_terminal_) std::fprintf(stderr, "\r%s\033[K", text.c_str());
}

}  // namespace profsim
