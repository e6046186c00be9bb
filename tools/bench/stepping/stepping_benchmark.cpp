#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "check/check.hpp"
#include "result/simulate.hpp"

namespace profsim {
namespace {

constexpr std::int64_t step_count = 2'000'000;

Job job_from(const std::string& yaml) { return load_job({{yaml, Position::in("benchmark")}}); }

/// Steps a second for a bare loop over torch's schedule function; 0 without PROFSIM_PYTHON.
double torch_schedule_rate() {
  if (std::getenv("PROFSIM_PYTHON") == nullptr) return 0;
  const std::string command = fmt::format(R"py("$PROFSIM_PYTHON" -c '
import time, torch.profiler
def rate(schedule=torch.profiler.schedule(wait=5, warmup=2, active=3)):
    started = time.process_time()
    for step in range({0}):
        schedule(step)
    return {0} / (time.process_time() - started)
print(max(rate() for _ in range(3)))')py",
                                          step_count);
  double rate = 0;
  if (FILE* pipe = popen(command.c_str(), "r")) {
    if (std::fscanf(pipe, "%lf", &rate) != 1) rate = 0;
    pclose(pipe);
  }
  return rate;
}

/// Every batch goes through the machine, the device and the ledger, with nothing skipped.
void batch_by_batch(benchmark::State& state, const char* yaml) {
  static const double peer_rate = torch_schedule_rate();
  const Job job = job_from(fmt::format(fmt::runtime(yaml), step_count));
  const std::clock_t started = std::clock();
  for ([[maybe_unused]] auto round : state) {
    benchmark::DoNotOptimize(simulate(job.scenario, {.fast_forward = false}).trace_count);
  }
  const double seconds = static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
  const auto batches = static_cast<double>(state.iterations() * step_count);
  state.counters["batches"] = benchmark::Counter(batches, benchmark::Counter::kIsRate);
  if (peer_rate == 0) return state.SetLabel("peer skipped: set PROFSIM_PYTHON");
  state.counters["torch_steps_per_second"] = peer_rate;
  state.counters["times_torch"] = batches / seconds / peer_rate;
}

BENCHMARK_CAPTURE(batch_by_batch, loop_upstream, R"(
host: loop
profiler: {{schedule: {{wait: 5, warmup: 2, active: 3}}, handler: tensorboard}}
loop: {{steps: {}}})");
BENCHMARK_CAPTURE(batch_by_batch, loop_safe, R"(
host: loop
profiler: {{schedule: {{wait: 5, warmup: 2, active: 3}}, policy: safe}}
loop: {{steps: {}}})");
BENCHMARK_CAPTURE(batch_by_batch, lightning_upstream, R"(
host: lightning
profiler: {{schedule: {{wait: 5, warmup: 2, active: 3}}}}
trainer: {{max_epochs: 1}}
data: {{train: {}}})");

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
