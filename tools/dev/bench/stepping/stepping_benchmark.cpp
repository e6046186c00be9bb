#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "hosts/simulate.hpp"
#include "job/check.hpp"

namespace profsim {
namespace {

constexpr std::int64_t step_count = 1'000'000;

Job job_from(const std::string& yaml) { return load_job({{yaml, Position::in("benchmark")}}); }

/// A bare loop over torch's schedule function, in a Python that stays up so that the two sides can take
/// turns.
class TorchLoop {
 public:
  explicit TorchLoop(std::int64_t wait) {
    if (std::getenv("PROFSIM_PYTHON") == nullptr || pipe(orders_.data()) != 0) return;
    const std::string command = fmt::format(R"py(exec "$PROFSIM_PYTHON" -c '
import os, time, torch.profiler
def rate(schedule=torch.profiler.schedule(wait={1}, warmup=2, active=3)):
    started = time.process_time()
    for step in range({0}):
        schedule(step)
    return {0} / (time.process_time() - started)
os.close({3})
while os.read({2}, 1):
    print(rate(), flush=True)')py",
                                            step_count / 10, wait, orders_[0], orders_[1]);
    rates_ = popen(command.c_str(), "r");
  }
  TorchLoop(const TorchLoop&) = delete;
  TorchLoop& operator=(const TorchLoop&) = delete;
  ~TorchLoop() {
    if (rates_ == nullptr) return;
    for (const int end : orders_) close(end);
    pclose(rates_);
  }

  /// Steps a second in one more round; 0 without PROFSIM_PYTHON.
  double rate() {
    double rate = 0;
    const bool ran =
        rates_ != nullptr && write(orders_[1], "1", 1) == 1 && std::fscanf(rates_, "%lf", &rate) == 1;
    return ran ? rate : 0;
  }

 private:
  std::array<int, 2> orders_{};
  FILE* rates_ = nullptr;
};

/// Every batch goes through the machine, the device and the ledger, with nothing skipped. The sides take
/// turns and each counts its fastest round, since a shared machine's speed drifts from second to second.
void batch_by_batch(benchmark::State& state, const char* yaml) {
  const Job job = job_from(fmt::format(fmt::runtime(yaml), state.range(0), step_count));
  TorchLoop peer(state.range(0));
  double peer_rate = 0;
  double rate = 0;
  for ([[maybe_unused]] auto round : state) {
    peer_rate = std::max(peer_rate, peer.rate());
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
  runs->ArgName("wait")->Arg(5)->Arg(95)->Iterations(100);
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
