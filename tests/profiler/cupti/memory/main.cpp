// Feeds ten million records through the CUPTI back end, and fails if the process grows by more than the cap.
// Usage: cupti_memory [CAP_MIB]
#include <cstdio>
#include <fstream>
#include <string>

#include "fake_cuda.hpp"
#include "profsim/profiler.hpp"
#include "trace_reading/written_trace.hpp"

namespace {

constexpr int step_count = 10'000;
constexpr int launches_per_step = 334;  // each makes a kernel, an API and an external record

double status_mebibytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != key) continue;
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

std::uint64_t record_and_count_dropped(FakeCuda& cuda, int steps, int active, std::size_t cap_mebibytes) {
  const trace_reading::TraceScratch folder;
  std::uint64_t dropped_count = 0;
  profsim::Profiler profiler(profsim::cupti_backend(), {.schedule = {.active = active},
                                                        .folder = folder.path(),
                                                        .memory_cap_bytes = cap_mebibytes << 20,
                                                        .on_trace =
                                                            [&](const auto& trace) {
                                                              dropped_count += trace.dropped_record_count;
                                                              std::remove(trace.path.c_str());
                                                            },
                                                        .on_problem = [](const auto&) {}});
  for (int step = 0; step < steps; ++step) {
    for (int index = 0; index < launches_per_step; ++index) cuda.launch("_Z5scalePfi");
    cuda.synchronize(0);
    cuda.deliver();
    profiler.step();
  }
  profiler.stop();
  return dropped_count;
}

}  // namespace

int main(int count, char** arguments) {
  const std::size_t cap_mebibytes = count > 1 ? std::stoul(arguments[1]) : 256;
  FakeCuda cuda;
  record_and_count_dropped(cuda, 1, 1, 1);  // loads the code, which is not the recorder's data
  const double before = status_mebibytes("VmRSS:");
  bool passed = true;
  for (const int active : {step_count, step_count / 100}) {
    const std::uint64_t dropped_count = record_and_count_dropped(cuda, step_count, active, cap_mebibytes);
    const double growth = status_mebibytes("VmHWM:") - before;
    std::printf("%d records in %d window(s): %llu dropped; peak growth so far %.1f MiB, cap %zu MiB\n",
                step_count * launches_per_step * 3, step_count / active,
                static_cast<unsigned long long>(dropped_count), growth, cap_mebibytes);
    passed = passed && growth > 0 && growth <= static_cast<double>(cap_mebibytes);
  }
  return passed ? 0 : 1;
}
