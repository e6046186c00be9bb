// Times the network's steps with no profiler, then recorded, then with none again, since CUPTI stays
// attached. Usage: recording_overhead sim|cuda FOLDER
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <exception>
#include <string>

#include "profsim/profiler.hpp"
#include "workload/network/network.hpp"

namespace {

using namespace profsim;
using workload::Pass;

constexpr int round_count = 5;
constexpr int steps_per_round = 200;

double median_step_us(workload::Gpu& gpu, workload::Network& network, Profiler* profiler) {
  std::array<double, round_count> rounds{};
  for (double& step_us : rounds) {
    const auto started = std::chrono::steady_clock::now();
    for (int step = 0; step < steps_per_round; ++step) {
      for (const Pass pass : {Pass::forward, Pass::backward, Pass::update}) network.run(pass);
      if (profiler != nullptr) profiler->step();
    }
    gpu.synchronize();
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - started;
    step_us = elapsed.count() / steps_per_round;
  }
  std::ranges::sort(rounds);
  return rounds[round_count / 2];
}

bool measure(workload::ProfiledGpu profiled, const std::string& folder) {
  workload::Gpu& gpu = *profiled.gpu;
  workload::Network network(gpu, false);
  const double bare_us = median_step_us(gpu, network, nullptr);
  const auto print = [&](const char* what, double step_us) {
    std::printf("%-24s %8.1f us a step, %.2f times\n", what, step_us, step_us / bare_us);
  };
  print("no profiler", bare_us);

  const Backend backend{[&](std::size_t) { return std::move(profiled.collector); }};
  // The window is left open, so that no round holds its end.
  Profiler profiler(backend, {.schedule = {.active = round_count * steps_per_round + 1},
                              .folder = folder,
                              .memory_cap_bytes = workload::memory_cap_bytes});
  print("recording", median_step_us(gpu, network, &profiler));
  const bool clean = profiler.stop();
  print("no profiler, afterwards", median_step_us(gpu, network, nullptr));
  return clean;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: recording_overhead sim|cuda FOLDER");
  const bool simulated = std::string(arguments[1]) == "sim";
  return measure(simulated ? workload::open_simulated_gpu() : workload::open_cuda_gpu(), arguments[2]) ? 0
                                                                                                       : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
