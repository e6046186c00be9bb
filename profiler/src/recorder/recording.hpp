#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "recorder/memory_lease.hpp"

namespace profsim::recorder {

inline constexpr std::uint32_t no_step = UINT32_MAX;

struct StepSpan {
  std::uint64_t start_ns = 0, end_ns = 0;
  std::int64_t number = 0;
};

struct RangeSpan {
  std::uint64_t start_ns = 0, end_ns = 0;
  std::uint32_t name_index = 0;
  std::uint32_t thread = 0;
  std::uint32_t external_id = 0;
  bool cut = false;  ///< it went on past `end_ns`
};

/// A call of the CUDA runtime or driver.
struct ApiCall {
  enum class Role : std::uint8_t { other, launch, graph_launch };

  std::uint64_t start_ns = 0, end_ns = 0;
  std::uint32_t name_index = 0;
  std::uint32_t thread = 0;
  std::uint32_t correlation = 0;
  std::uint32_t callback_id = 0;
  std::uint32_t external_id = 0;  ///< of the innermost range around it, or else of its step
  Role role = Role::other;        ///< `launch` covers copies and memsets
  bool driver = false;
  bool has_work = false;
};

struct GpuWork {
  enum class Kind : std::uint8_t { kernel, copy, memset };

  std::uint64_t start_ns = 0, end_ns = 0;
  std::uint64_t bytes = 0;  ///< of a kernel: its shared memory
  std::uint32_t name_index = 0;
  std::uint32_t device = 0, context = 0, stream = 0;
  std::uint32_t correlation = 0;
  std::uint32_t runtime_correlation = 0;  ///< a copy's second id
  std::uint32_t graph = 0;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint16_t, 3> block{};
  std::uint16_t register_count = 0;
  std::uint32_t external_id = 0;
  std::uint32_t step_index = no_step;
  std::uint16_t lane = 0;              ///< above 0 if it ran beside other work of its stream
  std::uint16_t clipped_ns = 0;        ///< what was taken off `end_ns`, so that it ends before the next
  std::int8_t occupancy_percent = -1;  ///< negative if not known
  Kind kind = Kind::kernel;
  bool has_launch = false;
};

/// CUPTI's word that a call was made during a step.
struct StepTag {
  std::uint32_t correlation = 0;
  std::uint32_t step_index = 0;
};

struct GpuProperties {
  std::string name;
  std::uint64_t memory_bytes = 0;
  int compute_major = 0, compute_minor = 0;
  int threads_per_block = 0, threads_per_multiprocessor = 0;
  int registers_per_block = 0, registers_per_multiprocessor = 0;
  int warp_size = 0;
  int shared_bytes_per_block = 0, shared_bytes_per_block_opt_in = 0, shared_bytes_per_multiprocessor = 0;
  int reserved_shared_bytes_per_block = 0;
  int multiprocessor_count = 0;
};

struct Platform {
  std::uint32_t process_id = 0;
  std::vector<GpuProperties> gpus;  ///< by device id
};

/// All that was collected between one start and its stop. The fields that tie records to each other are
/// filled in by `settle`.
struct Recording {
  MemoryLease memory;  // first, so that it is given back last
  std::shared_ptr<const Platform> platform;
  std::uint64_t start_ns = 0;
  std::uint64_t host_end_ns = 0;  ///< before waiting for the GPU
  std::uint64_t end_ns = 0;
  std::uint32_t step_thread = 0;

  std::deque<std::string> names;
  std::deque<StepSpan> steps;
  std::deque<RangeSpan> ranges;
  std::deque<ApiCall> calls;
  std::deque<GpuWork> work;
  std::deque<StepTag> tags;

  std::uint64_t dropped_count = 0;
  std::uint64_t incomplete_count = 0;
  std::uint64_t placed_by_time_count = 0;
  std::uint64_t outside_count = 0;  ///< work with no launch that ran before or after the recording
  std::uint64_t gpu_shift_ns = 0;   ///< the most by which a GPU's work was moved later
  std::vector<std::string> warnings;

  [[nodiscard]] bool in_host_time(std::uint64_t time_ns) const {
    return time_ns >= start_ns && time_ns < host_end_ns;
  }
  /// The last step that had begun by then, or `no_step`.
  [[nodiscard]] std::uint32_t step_index_at(std::uint64_t time_ns) const;
};

/// Steps have the first external ids, and ranges those that follow. 0 stands for none.
constexpr std::uint32_t external_id_of_step(std::uint32_t step_index) { return step_index + 1; }

}  // namespace profsim::recorder
