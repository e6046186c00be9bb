#pragma once

#include "support/command.hpp"
#include "trace_reading/profiler_fixture.hpp"
#include "workload/network/gpu.hpp"

namespace trace_reading {

/// Why the GPU tests cannot run here, or nothing if they can. Any other trouble with the GPU must fail them.
inline std::string why_no_gpu() {
  try {
    profsim::workload::open_cuda_gpu();
  } catch (const std::runtime_error& error) {
    for (const char* absence : {"no NVIDIA driver", "no CUDA device", "this profsim was built without"}) {
      if (std::string_view(error.what()).starts_with(absence)) return error.what();
    }
  }
  return "";
}

inline const std::string three_phases = R"(
host: lightning
profiler: {policy: safe, schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}}
trainer: {max_epochs: 1}
data: {train: 8, val: 5, test: 5}
calls: [fit, test]
)";

inline const std::string two_cycles = R"(
host: loop
profiler: {schedule: {wait: 1, warmup: 1, active: 2, repeat: 2}, handler: tensorboard}
loop: {steps: 10}
)";

class RecordingCommand : public ProfilerFixture {
 protected:
  /// Runs `profsim record`, with the traces going to `folder`.
  [[nodiscard]] profsim::support::CommandRun record(const std::string& scenario,
                                                    std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"record", "-", "--out", folder.path()});
    return profsim::support::run_profsim(profsim::support::Scratch(), flags, scenario);
  }
};

}  // namespace trace_reading
