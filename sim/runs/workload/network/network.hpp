#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "workload/network/gpu.hpp"

namespace profsim::workload {

/// The parts of a batch. Each one's kernels have its name in theirs.
enum class Pass : std::uint8_t { forward, backward, update };

struct PassFacts {
  std::string_view name;
  int kernel_count;
};

inline constexpr std::array<PassFacts, 3> pass_facts{{{"forward", 3}, {"backward", 3}, {"update", 1}}};

/// A two-layer network that learns a fixed function of four inputs by gradient descent.
class Network {
 public:
  /// With `graphs`, each pass is one CUDA graph, and is waited for.
  Network(Gpu& gpu, bool graphs);

  /// `forward` draws a new batch. `backward` adds to the gradients, which `update` applies and clears.
  void run(Pass pass);

  /// Of the last forward pass.
  [[nodiscard]] float loss() const { return loss_; }
  [[nodiscard]] const Tensors& tensors() const { return tensors_; }

 private:
  float next_random();
  void upload_batch();
  void queue(Pass pass);

  Gpu& gpu_;
  const Tensors tensors_;
  std::array<std::function<void()>, pass_facts.size()> graphs_;
  std::uint32_t random_state_ = 1;
  float loss_ = 0;
};

}  // namespace profsim::workload
