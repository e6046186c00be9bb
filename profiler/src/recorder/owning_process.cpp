#include "recorder/owning_process.hpp"

#include <pthread.h>

namespace profsim::recorder {

std::atomic<std::uint32_t> OwningProcess::current_generation;

OwningProcess::OwningProcess() : generation_(current_generation) {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { ++current_generation; });
}

}  // namespace profsim::recorder
