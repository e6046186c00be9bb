#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "recorder/recording.hpp"

namespace profsim::recorder {

/// How far each GPU's clock is known to be behind the host's. CUPTI interpolates GPU times, so work can seem
/// to start before its launch, and Perfetto drops a flow that runs backwards.
class ClockLag {
 public:
  /// The work cannot have started by `cause_ns`. A lag above `most_ns` is taken for a fault of that one
  /// record.
  void observe(const GpuWork& work, std::uint64_t cause_ns, std::uint64_t most_ns) {
    if (work.start_ns > cause_ns || cause_ns - work.start_ns > most_ns) return;
    std::uint64_t& lag_ns = by_device_ns_[work.device];
    lag_ns = std::max(lag_ns, cause_ns - work.start_ns + 1);
  }

  /// Moves all of each GPU's work later by its lag.
  void correct(Recording& recording) const {
    std::uint64_t largest_ns = 0;
    for (const auto& [device, lag_ns] : by_device_ns_) {
      largest_ns = std::max(largest_ns, lag_ns);
      for (GpuWork& work : recording.work) {
        if (work.device != device) continue;
        work.start_ns += lag_ns;
        work.end_ns += lag_ns;
      }
    }
    recording.gpu_shift_ns += largest_ns;
  }

 private:
  std::map<std::uint32_t, std::uint64_t> by_device_ns_;
};

}  // namespace profsim::recorder
