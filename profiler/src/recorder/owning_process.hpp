#pragma once

#include <atomic>
#include <cstdint>

namespace profsim::recorder {

/// Remembers which process made it. A forked child has a copy of its parent's locks and none of the threads
/// that would release them, so it must leave alone whatever it inherited.
class OwningProcess {
 public:
  OwningProcess();

  [[nodiscard]] bool is_another() const noexcept {
    return generation_ != current_generation.load(std::memory_order_relaxed);
  }

 private:
  // Counted at each fork, since getpid is a system call, which an idle step cannot afford.
  static std::atomic<std::uint32_t> current_generation;

  std::uint32_t generation_;
};

}  // namespace profsim::recorder
