#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "policy/listener.hpp"
#include "recorder/recording.hpp"
#include "trace/output.hpp"

namespace profsim::recorder {

/// The part of a job that a recording covers. PyTorch's own policy has no windows, and may mix phases.
struct Coverage {
  std::optional<Phase> phase;
  std::optional<Window> window;
};

/// What a trace says about itself, beyond its records.
struct TraceLabel {
  std::string name;
  int rank = 0;
  int world_size = 0;  ///< 0 if not known
  Coverage coverage{};
};

/// Streams a settled recording as Kineto's JSON, and returns the event count. See docs/reference/traces.md.
std::uint64_t write_chrome_trace(const Recording& recording, const TraceLabel& label, Output& output);

}  // namespace profsim::recorder
