#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "policy/listener.hpp"
#include "record/recording.hpp"
#include "trace/output.hpp"

namespace profsim::recorder {

/// What a trace says about itself, beyond its records.
struct TraceLabel {
  std::string name;
  int rank = 0;
  int world_size = 0;              ///< 0 if not known
  std::optional<Window> window{};  ///< none under PyTorch's own policy, whose recordings may mix phases
};

/// Streams a settled recording as Kineto's JSON, and returns the number of events. See docs/traces.md.
std::uint64_t write_chrome_trace(const Recording& recording, const TraceLabel& label, Output& output);

}  // namespace profsim::recorder
