#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "recorder/simulated_gpu.hpp"
#include "workload/network/gpu.hpp"

namespace profsim::workload {
namespace {

using recorder::GpuWork;
using recorder::SimulatedGpu;

struct HostKernel {
  const char* name;
  int element_count;
  void (*compute_at)(const Tensors&, int);
};

#define PROFSIM_HOST_KERNEL(name, element_count) {#name, element_count, name##_at},
constexpr HostKernel host_kernels[] = {PROFSIM_EACH_KERNEL(PROFSIM_HOST_KERNEL)};
#undef PROFSIM_HOST_KERNEL

class HostGpu final : public Gpu {
 public:
  explicit HostGpu(SimulatedGpu timeline) : timeline_(std::move(timeline)) {}

  float* allocate(std::size_t count) override { return memory_.emplace_back(count).data(); }

  void upload(float* target, std::span<const float> values, Stream stream) override {
    std::copy(values.begin(), values.end(), target);
    timeline_.launch({"Memcpy HtoD (Pageable -> Device)", GpuWork::Kind::copy, index_of(stream), 2000,
                      values.size_bytes()});
  }

  float download(const float* source) override {
    timeline_.launch({"Memcpy DtoH (Device -> Pageable)", GpuWork::Kind::copy, 0, 2000, sizeof(float)});
    timeline_.synchronize();
    return *source;
  }

  void clear(float* target, std::size_t count) override {
    submit({"Memset (Device)", GpuWork::Kind::memset, 0, 1000, count * sizeof(float)},
           [=] { std::fill_n(target, count, 0.0F); });
  }

  void launch(Kernel kernel, const Tensors& tensors, Stream stream) override {
    const HostKernel& code = host_kernels[static_cast<std::size_t>(kernel)];
    // Slower than a launch, so that a step's last kernels run during the next.
    const auto duration_ns = static_cast<std::uint64_t>(8000 + code.element_count * 40L);
    submit({code.name, GpuWork::Kind::kernel, index_of(stream), duration_ns, 0,
            static_cast<std::uint32_t>(block_count_for(code.element_count)), threads_per_block},
           [&code, &tensors] {
             for (int index = 0; index < code.element_count; ++index) code.compute_at(tensors, index);
           });
  }

  void wait(Stream waiting, Stream other) override {
    if (!captured_) timeline_.wait(index_of(waiting), index_of(other));
  }

  void synchronize() override { timeline_.synchronize(); }

  std::function<void()> capture(const std::function<void()>& work) override {
    captured_.emplace();
    work();
    return [this, id = ++graph_count_, graph = *std::exchange(captured_, {})] {
      for (const auto& compute : graph.computations) compute();
      timeline_.launch_graph(id, graph.nodes);
    };
  }

 private:
  struct Graph {
    std::vector<SimulatedGpu::Work> nodes;
    std::vector<std::function<void()>> computations;
  };

  static std::uint32_t index_of(Stream stream) { return static_cast<std::uint32_t>(stream); }

  void submit(const SimulatedGpu::Work& work, std::function<void()> compute) {
    if (captured_) {
      captured_->nodes.push_back(work);
      captured_->computations.push_back(std::move(compute));
    } else {
      compute();
      timeline_.launch(work);
    }
  }

  SimulatedGpu timeline_;
  std::vector<std::vector<float>> memory_;
  std::optional<Graph> captured_;
  std::uint32_t graph_count_ = 0;
};

}  // namespace

ProfiledGpu open_simulated_gpu() {
  const SimulatedGpu timeline;
  return {timeline.collector(), std::make_unique<HostGpu>(timeline)};
}

}  // namespace profsim::workload
