#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "check/check.hpp"
#include "hosts/simulate.hpp"

namespace profsim {
namespace {

constexpr std::int64_t step_count = 2'000'000;

Job job_from(const std::string& yaml) { return load_job({{yaml, Position::in("benchmark")}}); }

/// Steps a second for a bare loop over torch's schedule function; 0 without PROFSIM_PYTHON.
double torch_schedule_rate(std::int64_t wait) {
  if (std::getenv("PROFSIM_PYTHON") == nullptr) return 0;
  const std::string command = fmt::format(R"py("$PROFSIM_PYTHON" -c '
import time, torch.profiler
def rate(schedule=torch.profiler.schedule(wait={1}, warmup=2, active=3)):
    started = time.process_time()
    for step in range({0}):
        schedule(step)
    return {0} / (time.process_time() - started)
print(max(rate() for _ in range(5)))')py",
                                          step_count, wait);
  double rate = 0;
  if (FILE* pipe = popen(command.c_str(), "r")) {
    if (std::fscanf(pipe, "%lf", &rate) != 1) rate = 0;
    pclose(pipe);
  }
  return rate;
}

/// Every batch goes through the machine, the device and the ledger, with nothing skipped. Both sides count
/// their fastest of 5 rounds, one straight after the other, since a shared machine's speed drifts.
void batch_by_batch(benchmark::State& state, const char* yaml) {
  const Job job = job_from(fmt::format(fmt::runtime(yaml), state.range(0), step_count));
  const double peer_rate = torch_schedule_rate(state.range(0));
  double rate = 0;
  for ([[maybe_unused]] auto round : state) {
    const std::clock_t started = std::clock();
    benchmark::DoNotOptimize(simulate(job.scenario, {.fast_forward = false}).trace_count);
    rate = std::max(rate, double{step_count} * CLOCKS_PER_SEC / static_cast<double>(std::clock() - started));
  }
  state.counters["batches_per_second"] = rate;
  if (peer_rate == 0) return state.SetLabel("peer skipped: set PROFSIM_PYTHON");
  state.counters["torch_steps_per_second"] = peer_rate;
  state.counters["times_torch"] = rate / peer_rate;
}

/// A window every 10 steps, and every 100.
void dense_and_sparse(benchmark::internal::Benchmark* runs) {
  runs->ArgName("wait")->Arg(5)->Arg(95)->Iterations(5);
}

BENCHMARK_CAPTURE(batch_by_batch, loop_upstream, R"(
host: loop
profiler: {{schedule: {{wait: {}, warmup: 2, active: 3}}, handler: tensorboard}}
loop: {{steps: {}}})")
    ->Apply(dense_and_sparse);
BENCHMARK_CAPTURE(batch_by_batch, loop_safe, R"(
host: loop
profiler: {{schedule: {{wait: {}, warmup: 2, active: 3}}, policy: safe}}
loop: {{steps: {}}})")
    ->Apply(dense_and_sparse);
BENCHMARK_CAPTURE(batch_by_batch, lightning_upstream, R"(
host: lightning
profiler: {{schedule: {{wait: {}, warmup: 2, active: 3}}}}
trainer: {{max_epochs: 1}}
data: {{train: {}}})")
    ->Apply(dense_and_sparse);

/// A whole check of ten epochs with one window, by the job's number of batches.
void ten_epochs(benchmark::State& state) {
  const Job job = job_from(fmt::format(R"(
host: lightning
profiler: {{schedule: {{wait: 5, warmup: 2, active: 3, repeat: 1}}}}
trainer: {{max_epochs: 10}}
data: {{train: {}}})",
                                       state.range(0) / 10));
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(check(job).result.trace_count);
}

BENCHMARK(ten_epochs)->Arg(1000)->Arg(1'000'000'000);

}  // namespace
}  // namespace profsim
