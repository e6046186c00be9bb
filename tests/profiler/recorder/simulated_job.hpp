#pragma once

#include "recorder/simulated_gpu.hpp"
#include "trace_reading/profiler_fixture.hpp"

namespace trace_reading {

class SimulatedJob : public ProfilerFixture {
 protected:
  void launch(std::string_view name, std::uint64_t duration_ns = 3000) {
    gpu.launch({.name = name, .duration_ns = duration_ns});
  }

  /// Each batch launches one kernel, named by its place in the run: "b0", "b1" and so on.
  void run(Profiler& profiler, int batch_count) {
    for (int index = 0; index < batch_count; ++index) {
      launch("b" + std::to_string(batches_run_++));
      profiler.step();
    }
  }

  profsim::recorder::SimulatedGpu gpu;
  const profsim::Backend backend{[this](std::size_t) { return gpu.collector(); }};

 private:
  int batches_run_ = 0;
};

}  // namespace trace_reading
