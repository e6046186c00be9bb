#include "api/problem_log.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace profsim::recorder {

void print_problem(const char* message) { std::fprintf(stderr, "profsim: %s\n", message); }

void ProblemLog::report(Problem::Kind kind, std::initializer_list<std::string_view> pieces) noexcept {
  constexpr std::size_t most_kept = 100;
  try {
    Problem problem{kind, {}};
    {
      const std::lock_guard lock(mutex_);
      empty_ = false;
      for (const std::string_view piece : pieces) problem.message += piece;
      if (kept_.size() < most_kept) kept_.push_back(problem);
    }
    tell(problem);
  } catch (...) {
    print_problem("a problem could not be reported: memory ran out");
  }
}

void ProblemLog::tell(const Problem& problem) {
  const std::lock_guard lock(handler_mutex_);
  if (!handler_ || handler_exited_) return print_problem(problem.message.c_str());
  handler_thread_ = std::this_thread::get_id();
  try {
    handler_(problem);
  } catch (...) {
    print_problem("a problem could not be reported: on_problem threw");
  }
  handler_thread_ = std::thread::id();
}

void ProblemLog::leave_handler() noexcept {
  if (handler_thread_.load() != std::this_thread::get_id()) return;
  handler_thread_ = std::thread::id();
  handler_exited_ = true;
  handler_mutex_.unlock();  // `exit` never returns to the guard in `tell`
}

void ProblemLog::report(Problem::Kind kind, const Window& window, std::string_view what,
                        std::string_view why) noexcept {
  std::array<char, 64> steps{};
  if (window.step_count == 1) {
    std::snprintf(steps.data(), steps.size(), " step %" PRId64 ": ", window.first_step);
  } else {
    std::snprintf(steps.data(), steps.size(), " steps %" PRId64 "-%" PRId64 ": ", window.first_step,
                  window.first_step + window.step_count - 1);
  }
  report(kind, {name(window.phase), steps.data(), what, ": ", why});
}

bool ProblemLog::empty() const noexcept {
  const std::lock_guard lock(mutex_);
  return empty_;
}

std::vector<Profiler::Problem> ProblemLog::kept() const {
  const std::lock_guard lock(mutex_);
  return kept_;
}

}  // namespace profsim::recorder
