#include "trace/trace_header.hpp"

#include <algorithm>
#include <utility>

namespace profsim::recorder {
namespace {

void write_gpu_properties(const std::vector<GpuProperties>& gpus, JsonText& text) {
  text.put("  \"deviceProperties\": [");
  for (std::size_t id = 0; id < gpus.size(); ++id) {
    const GpuProperties& gpu = gpus[id];
    text.put(id == 0 ? "" : ",", "\n    {\"id\": ", id, R"(, "name": )", json_string(gpu.name),
             R"(, "totalGlobalMem": )", gpu.memory_bytes);
    for (const auto& [key, value] : {std::pair{"computeMajor", gpu.compute_major},
                                     {"computeMinor", gpu.compute_minor},
                                     {"maxThreadsPerBlock", gpu.threads_per_block},
                                     {"maxThreadsPerMultiprocessor", gpu.threads_per_multiprocessor},
                                     {"regsPerBlock", gpu.registers_per_block},
                                     {"regsPerMultiprocessor", gpu.registers_per_multiprocessor},
                                     {"warpSize", gpu.warp_size},
                                     {"sharedMemPerBlock", gpu.shared_bytes_per_block},
                                     {"sharedMemPerBlockOptin", gpu.shared_bytes_per_block_opt_in},
                                     {"sharedMemPerMultiprocessor", gpu.shared_bytes_per_multiprocessor},
                                     {"numSms", gpu.multiprocessor_count}}) {
      text.put(", \"", key, "\": ", value);
    }
    text.put("}");
  }
  text.put("],\n");
}

void write_window_facts(const Recording& recording, const Coverage& coverage, JsonText& text) {
  text.put(R"(  "profsim": {"format": 1)");
  if (coverage.phase) text.put(R"(, "phase": ")", name(*coverage.phase), "\"");
  if (const auto& window = coverage.window) {
    text.put(R"(, "cycle": )", window->cycle, R"(, "partial": )", window->partial ? "true" : "false");
  }
  text.put(R"(, "steps": [)");
  const char* separator = "";
  for (const StepSpan& step : recording.steps) text.put(std::exchange(separator, ", "), step.number);
  text.put(R"(], "droppedRecords": )", recording.dropped_count, R"(, "incompleteRecords": )",
           recording.incomplete_count, R"(, "placedByTime": )", recording.placed_by_time_count,
           R"(, "outsideRecords": )", recording.outside_count, R"(, "gpuShiftNs": )", recording.gpu_shift_ns,
           R"(, "warnings": [)");
  separator = "";
  for (const std::string& warning : recording.warnings) {
    text.put(std::exchange(separator, ", "), json_string(warning));
  }
  text.put("]},\n");
}

}  // namespace

std::uint64_t base_time_ns(const Recording& recording) {
  // Kineto's unit, a quarter of a year: the ranks of a job share a base, and so line up in viewers.
  constexpr std::uint64_t quarter_ns = 7'889'238'000'000'000;
  // GPU times are interpolated, and may fall a little before the start.
  constexpr std::uint64_t margin_ns = 1'000'000'000;
  return (std::max(recording.start_ns, margin_ns) - margin_ns) / quarter_ns * quarter_ns;
}

void write_trace_header(const Recording& recording, const TraceLabel& label, JsonText& text) {
  // Holistic Trace Analysis takes the first match of `"rank":` followed by white space.
  text.put("{\n  \"schemaVersion\": 1,\n", R"(  "distributedInfo": {"backend": "unknown", "rank": )",
           label.rank);
  if (label.world_size > 0) text.put(R"(, "world_size": )", label.world_size);
  text.put("},\n");
  write_window_facts(recording, label.coverage, text);
  write_gpu_properties(recording.platform->gpus, text);
  text.put("  \"displayTimeUnit\": \"ms\",\n  \"baseTimeNanoseconds\": ", base_time_ns(recording),
           ",\n  \"traceName\": ", json_string(label.name), ",\n");
}

}  // namespace profsim::recorder
