#include <cstdlib>
#include <new>

#include "trace_reading/profiler_fixture.hpp"

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define PROFSIM_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define PROFSIM_SANITIZED
#endif

namespace {
thread_local std::size_t allocation_count = 0;
}

#ifndef PROFSIM_SANITIZED
void* operator new(std::size_t size) {
  ++allocation_count;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif

namespace trace_reading {
namespace {

using Idle = ProfilerFixture;

TEST_F(Idle, StepsRangesAndPhasesAllocateNothing) {
#ifdef PROFSIM_SANITIZED
  GTEST_SKIP() << "the sanitizer owns operator new";
#endif
  Profiler profiler(profsim::host_backend(), options({.wait = 1000, .active = 1}));
  const std::size_t count_before = allocation_count;
  for (int index = 0; index < 1000; ++index) {
    profiler.set_phase(index % 2 == 0 ? Phase::train : Phase::val);
    const auto range = profiler.range("a name too long for a short string's own room");
    profiler.step();
  }
  EXPECT_EQ(allocation_count, count_before);
  profiler.set_step(Phase::val, 1000);
  EXPECT_GT(allocation_count, count_before) << "a recorded step does allocate";
}

}  // namespace
}  // namespace trace_reading
