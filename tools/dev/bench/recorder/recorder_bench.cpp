#include <benchmark/benchmark.h>

#include <cstdio>
#include <filesystem>

#include "profsim/profiler.hpp"
#include "recorder/recording_device.hpp"
#include "recorder/simulated_gpu.hpp"
#include "trace/trace_folder.hpp"

namespace {

using namespace profsim;

constexpr int step_count = 100;
constexpr int operations_per_step = 2000;

void idle_step(benchmark::State& state) {
  Profiler profiler(host_backend(),
                    {.schedule = {.wait = 1'000'000'000'000}, .on_problem = [](const auto&) {}});
  for ([[maybe_unused]] auto iteration : state) profiler.step();
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(idle_step);

// Times all that the writing thread does: sorting, joining, formatting, writing and renaming.
void write_trace(benchmark::State& state, bool kernels) {
  const recorder::TraceFolder folder{std::filesystem::temp_directory_path(), recorder::default_worker_name()};
  recorder::SimulatedGpu gpu;
  recorder::RecordingDevice device(gpu.collector(), std::size_t{1} << 30);
  device.prepare();
  device.start();
  for (int step = 0; step < step_count; ++step) {
    device.enter_step(Phase::train, step, 1);
    for (int index = 0; index < operations_per_step; ++index) {
      const std::uint64_t range = device.log()->begin_range("aten::add_");
      if (kernels)
        gpu.launch(
            {.name = "_ZN2at6native29vectorized_elementwise_kernelILi4EfEEviT0_", .duration_ns = 3000});
      device.log()->end_range(range);
    }
  }
  device.stop();
  const auto recording = device.take();

  std::string path;
  for ([[maybe_unused]] auto once : state) path = folder.save(*recording, {});
  // With kernels, each range has a launch, a kernel and the two ends of a flow.
  state.SetItemsProcessed(std::int64_t{step_count} * operations_per_step * (kernels ? 5 : 1));
  state.SetBytesProcessed(static_cast<std::int64_t>(std::filesystem::file_size(path)));
  std::remove(path.c_str());
}
BENCHMARK_CAPTURE(write_trace, ranges, false)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(write_trace, kernels, true)->Iterations(1)->Unit(benchmark::kMillisecond);

}  // namespace
