#include "readers/python/interpreter.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "document/spelling.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it

namespace profsim {

std::string default_interpreter() {
  namespace fs = std::filesystem;
  if (const char* chosen = std::getenv("PROFSIM_PYTHON"); chosen != nullptr && *chosen != '\0') return chosen;
  std::error_code ignored;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  for (const fs::directory_entry& library : fs::directory_iterator(prefix / "lib", ignored)) {
    if (fs::exists(library.path() / "site-packages/profsim", ignored) &&
        fs::exists(prefix / "bin/python3", ignored))
      return prefix / "bin/python3";
  }
  return "python3";
}

Interpreter::Interpreter(const std::string& program, const std::string& code) : program_(program) {
  // A socket, unlike a pipe, can be written with no SIGPIPE if Python has gone.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  const std::array<const char*, 8> words{program.c_str(), "-I", "-B",         "-W",
                                         "ignore",        "-c", code.c_str(), nullptr};
  const int error = posix_spawnp(&process_, program.c_str(), &actions, nullptr,
                                 const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  throw InterpreterError(fmt::format(
      "reading Python source takes Python 3.9 or later, and {} cannot be run ({}). Install it, or name "
      "another in PROFSIM_PYTHON; it does not need PyTorch",
      in_quotes(program), std::strerror(error)));
}

Interpreter::~Interpreter() {
  close(socket_);
  kill(process_, SIGKILL);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Interpreter::send_line(const std::string& line) const {
  const std::string whole = line + '\n';
  for (std::string_view left = whole; !left.empty();) {
    const ssize_t count = send(socket_, left.data(), left.size(), MSG_NOSIGNAL);
    // If Python has gone, what it last wrote says why.
    if (count < 0 && errno != EINTR) return;
    left.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
}

std::string Interpreter::receive_line() {
  constexpr std::size_t longest_line = std::size_t{32} << 20;
  std::size_t end = received_.find('\n');
  while (end == std::string::npos) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
    pollfd waiting{socket_, POLLIN};
    const int ready = poll(&waiting, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0)));
    if (ready == 0) fail(fmt::format("it took more than {} seconds", time_limit.count()));
    std::array<char, 1 << 16> block{};
    const ssize_t count = ready < 0 ? -1 : read(socket_, block.data(), block.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("it ended with no answer");
    if (received_.size() > longest_line) fail("its answer is too long");
    const std::size_t searched = received_.size();
    end = received_.append(block.data(), static_cast<std::size_t>(count)).find('\n', searched);
  }
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

void Interpreter::fail(std::string_view what) const {
  throw InterpreterError(fmt::format("{} could not read the source: {}", in_quotes(program_), what));
}

}  // namespace profsim
