#include "recorder/collector.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace profsim::recorder {

std::uint64_t host_time_ns() noexcept {
  using namespace std::chrono;
  static const auto origin = system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(nanoseconds(origin + steady_clock::now().time_since_epoch()).count());
}

std::uint32_t Clock::thread_id() noexcept {
#ifdef __linux__
  return static_cast<std::uint32_t>(syscall(SYS_gettid));  // glibc 2.28 has no gettid()
#else
  return std::hash<std::thread::id>{}(std::this_thread::get_id()) & INT32_MAX;
#endif
}

Platform Collector::platform() const { return {static_cast<std::uint32_t>(getpid()), {}}; }

}  // namespace profsim::recorder
