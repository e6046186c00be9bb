#pragma once

#include <sys/types.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

namespace profsim {

/// Python could not be run, or did not answer. The message is a whole sentence.
class InterpreterError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `$PROFSIM_PYTHON`; else the Python that this command's wheel is installed in; else `python3`.
std::string default_interpreter();

/// A Python process in isolated mode, spoken to in lines. Each function throws InterpreterError.
class Interpreter {
 public:
  static constexpr std::chrono::seconds time_limit{60};

  Interpreter(const std::string& program, const std::string& code);
  ~Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  void send_line(const std::string& line) const;
  std::string receive_line();
  [[nodiscard]] const std::string& program() const { return program_; }
  void restart_clock() { deadline_ = std::chrono::steady_clock::now() + time_limit; }

 private:
  [[noreturn]] void fail(std::string_view what) const;

  std::string program_;
  int socket_ = -1;
  pid_t process_ = 0;
  std::string received_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + time_limit;
};

}  // namespace profsim
