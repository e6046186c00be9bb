#pragma once

#include <functional>

namespace profsim::recorder {

/// Runs an action if this process calls `exit` or `quick_exit` while the hook exists. A forked child does not
/// run its parent's, and must not destroy them.
class ExitHook {
 public:
  explicit ExitHook(std::function<void()> action);
  ~ExitHook();
  ExitHook(const ExitHook&) = delete;
  ExitHook& operator=(const ExitHook&) = delete;

 private:
  const std::function<void()> action_;
};

}  // namespace profsim::recorder
