#pragma once

#include <optional>
#include <vector>

#include "record/recorded_trace.hpp"
#include "scenario/scenario.hpp"
#include "trace/trace_folder.hpp"
#include "workload/network/gpu.hpp"

namespace profsim {

struct RecordedJob {
  std::vector<RecordedTrace> traces;  ///< the files left on disk, oldest first
  std::int64_t batch_count = 0;
  std::optional<float> first_loss, last_loss;  ///< in training
};

/// Runs the network through the scenario's events, and makes each of the simulated recorder's calls on the
/// GPU's. Throws std::system_error if a trace cannot be written, and std::runtime_error if the GPU fails.
RecordedJob record_job(const Scenario& scenario, workload::ProfiledGpu profiled,
                       const recorder::TraceFolder& folder, bool graphs);

}  // namespace profsim
