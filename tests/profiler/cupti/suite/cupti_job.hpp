#pragma once

#include "fake_cuda.hpp"
#include "trace_reading/profiler_fixture.hpp"

namespace trace_reading {

class CuptiJob : public ProfilerFixture {
 protected:
  /// Records steps 1 and 2, after one of warm-up.
  Profiler profile(std::size_t memory_cap_bytes = 16 << 20) {
    auto chosen = options({.warmup = 1, .active = 2, .repeat = 1});
    chosen.memory_cap_bytes = memory_cap_bytes;
    return {profsim::cupti_backend(), chosen};
  }

  /// Runs the three steps of `profile`, with `batch(step)` in each, and stops.
  static void run(Profiler& profiler, const std::function<void(int)>& batch) {
    for (int step = 0; step < 3; ++step) {
      batch(step);
      profiler.step();
    }
    profiler.stop();
  }

  /// A kernel for each step, whose name says which.
  static const char* name_for(int step) { return std::array{"k0", "k1", "k2", "k3", "k4", "k5"}.at(step); }

  FakeCuda cuda;
};

}  // namespace trace_reading
