#include "recorder/collector.hpp"

#include <unistd.h>

#include <ctime>
#include <thread>

namespace profsim::recorder {

std::uint64_t Clock::now_ns() noexcept {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_nsec);
}

std::uint32_t Clock::thread_id() noexcept {
#ifdef __linux__
  return static_cast<std::uint32_t>(gettid());
#else
  return std::hash<std::thread::id>{}(std::this_thread::get_id()) & INT32_MAX;
#endif
}

Platform Collector::platform() const { return {static_cast<std::uint32_t>(getpid()), {}}; }

}  // namespace profsim::recorder
