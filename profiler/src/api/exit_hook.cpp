#include "api/exit_hook.hpp"

#include <pthread.h>

#include <cstdlib>
#include <mutex>
#include <new>
#include <vector>

namespace profsim::recorder {
namespace {

struct ExitActions {
  std::mutex mutex;
  std::vector<const std::function<void()>*> list;
};

ExitActions& exit_actions();

void run_exit_actions() {
  const std::lock_guard lock(exit_actions().mutex);
  for (const auto* action : exit_actions().list) (*action)();
}

// Never destroyed, since a profiler may outlive any static object.
ExitActions& exit_actions() {
  static ExitActions* const actions = [] {
    auto* const made = new ExitActions;
    std::atexit(run_exit_actions);
#ifdef __GLIBC__
    std::at_quick_exit(run_exit_actions);
#endif
    return made;
  }();
  // The child begins anew, without reading a list that another thread may have been changing.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { new (actions) ExitActions; });
  return *actions;
}

}  // namespace

ExitHook::ExitHook(std::function<void()> action) : action_(std::move(action)) {
  const std::lock_guard lock(exit_actions().mutex);
  exit_actions().list.push_back(&action_);
}

ExitHook::~ExitHook() {
  const std::lock_guard lock(exit_actions().mutex);
  std::erase(exit_actions().list, &action_);
}

}  // namespace profsim::recorder
