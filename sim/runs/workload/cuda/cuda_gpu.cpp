#include <cuda_runtime_api.h>

#include <array>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "profsim/profiler.hpp"
#include "workload/cuda/launch.hpp"
#include "workload/network/gpu.hpp"

namespace profsim::workload {
namespace {

void check_cuda(cudaError_t error, const char* what) {
  if (error != cudaSuccess)
    throw std::runtime_error(std::string(what) + " failed: " + cudaGetErrorString(error));
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

template <class Handle, class Create>
Owned<Handle> make_owned(const char* what, Create create, cudaError_t (*destroy)(Handle)) {
  Handle handle = nullptr;
  check_cuda(create(&handle), what);
  return {handle, destroy};
}

Owned<cudaStream_t> make_stream() {
  return make_owned(
      "cudaStreamCreate",
      [](auto stream) { return cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking); },
      cudaStreamDestroy);
}

class CudaGpu final : public Gpu {
 public:
  float* allocate(std::size_t count) override {
    const auto create = [&](void** memory) { return cudaMalloc(memory, count * sizeof(float)); };
    return static_cast<float*>(memory_.emplace_back(make_owned("cudaMalloc", create, cudaFree)).get());
  }

  // A copy from pageable memory returns only once the values are staged.
  void upload(float* target, std::span<const float> values, Stream stream) override {
    check_cuda(
        cudaMemcpyAsync(target, values.data(), values.size_bytes(), cudaMemcpyHostToDevice, handle(stream)),
        "a copy to the GPU");
  }

  float download(const float* source) override {
    float value = 0;
    check_cuda(cudaMemcpyAsync(&value, source, sizeof value, cudaMemcpyDeviceToHost, handle(Stream::main)),
               "a copy from the GPU");
    check_cuda(cudaStreamSynchronize(handle(Stream::main)), "cudaStreamSynchronize");
    return value;
  }

  void clear(float* target, std::size_t count) override {
    check_cuda(cudaMemsetAsync(target, 0, count * sizeof(float), handle(Stream::main)), "cudaMemsetAsync");
  }

  void launch(Kernel kernel, const Tensors& tensors, Stream stream) override {
    check_cuda(launch_kernel(kernel, tensors, handle(stream)), "a kernel launch");
  }

  void wait(Stream waiting, Stream other) override {
    check_cuda(cudaEventRecord(event_.get(), handle(other)), "cudaEventRecord");
    check_cuda(cudaStreamWaitEvent(handle(waiting), event_.get(), 0), "cudaStreamWaitEvent");
  }

  void synchronize() override { check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

  std::function<void()> capture(const std::function<void()>& work) override {
    cudaStream_t stream = handle(Stream::main);
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "cudaStreamBeginCapture");
    work();
    const auto graph = make_owned(
        "cudaStreamEndCapture", [&](auto made) { return cudaStreamEndCapture(stream, made); },
        cudaGraphDestroy);
    const auto instantiate = [&](cudaGraphExec_t* made) {
      return cudaGraphInstantiate(made, graph.get(), 0);
    };
    graphs_.push_back(make_owned("cudaGraphInstantiate", instantiate, cudaGraphExecDestroy));
    return [stream, ready = graphs_.back().get()] {
      check_cuda(cudaGraphLaunch(ready, stream), "cudaGraphLaunch");
    };
  }

 private:
  [[nodiscard]] cudaStream_t handle(Stream stream) const {
    return streams_[static_cast<std::size_t>(stream)].get();
  }

  std::array<Owned<cudaStream_t>, 2> streams_{make_stream(), make_stream()};
  Owned<cudaEvent_t> event_ = make_owned(
      "cudaEventCreate", [](auto event) { return cudaEventCreateWithFlags(event, cudaEventDisableTiming); },
      cudaEventDestroy);
  std::vector<Owned<void*>> memory_;
  std::vector<Owned<cudaGraphExec_t>> graphs_;
};

}  // namespace
}  // namespace profsim::workload

void profsim_open_cuda_gpu(profsim::workload::ProfiledGpu& profiled) {
  profiled.collector = profsim::cupti_backend().open(profsim::workload::memory_cap_bytes);
  profiled.gpu = std::make_unique<profsim::workload::CudaGpu>();
}
