#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "recorder/collector.hpp"
#include "workload/network/kernels.hpp"

namespace profsim::workload {

enum class Stream : std::uint8_t { main, side };

/// What the network needs of a GPU. Failures throw std::runtime_error.
class Gpu {
 public:
  virtual ~Gpu() = default;

  /// Lasts as long as this does.
  virtual float* allocate(std::size_t count) = 0;
  /// `values` may be changed as soon as this returns.
  virtual void upload(float* target, std::span<const float> values, Stream stream) = 0;
  /// Waits for the main stream.
  virtual float download(const float* source) = 0;
  virtual void clear(float* target, std::size_t count) = 0;
  virtual void launch(Kernel kernel, const Tensors& tensors, Stream stream) = 0;
  /// Holds later work on one stream until the other's has run.
  virtual void wait(Stream waiting, Stream other) = 0;
  virtual void synchronize() = 0;
  /// Turns what `work` queues into a graph, without running it. The result launches that graph.
  virtual std::function<void()> capture(const std::function<void()>& work) = 0;
};

/// A GPU, and the source of its records.
struct ProfiledGpu {
  std::unique_ptr<recorder::Collector> collector;
  std::unique_ptr<Gpu> gpu;
};

inline constexpr std::size_t memory_cap_bytes = std::size_t{1} << 30;

/// Computes on the CPU, and gives the same records every time.
ProfiledGpu open_simulated_gpu();

/// Throws std::runtime_error, saying why, if there is no GPU to record.
ProfiledGpu open_cuda_gpu();

}  // namespace profsim::workload

/// What the CUDA module exports. It is apart from the program, which must start on a machine with no CUDA.
extern "C" __attribute__((visibility("default"))) void profsim_open_cuda_gpu(
    profsim::workload::ProfiledGpu& profiled);
