#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "recorder/collector.hpp"

namespace profsim::recorder {

/// A GPU on a virtual clock, for one thread: the same calls always give the same records. As on a real one,
/// work is queued on streams, may run long after its launch, and overlaps the work before it a little.
class SimulatedGpu {
 public:
  struct Work {
    std::string_view name;
    GpuWork::Kind kind = GpuWork::Kind::kernel;
    std::uint32_t stream_index = 0;
    std::uint64_t duration_ns = 0;
    std::uint64_t bytes = 0;
    std::uint32_t block_count = 1;
    std::uint16_t threads_per_block = 1;
  };

  SimulatedGpu();

  /// A collector of this GPU's records.
  [[nodiscard]] std::unique_ptr<Collector> collector() const;

  void launch(const Work& work);
  /// One call that runs all of `nodes`, one after another, on the first stream.
  void launch_graph(std::uint32_t graph_id, std::span<const Work> nodes);
  /// Holds later work on one stream until the other's queue has run.
  void wait(std::uint32_t waiting_stream_index, std::uint32_t other_stream_index);
  void synchronize();

 private:
  class State;
  class Tap;

  std::shared_ptr<State> state_;
};

}  // namespace profsim::recorder
