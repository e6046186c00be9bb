#include "workload/cuda/launch.hpp"

namespace profsim::workload {

#define PROFSIM_DEFINE(name, element_count)                  \
  __global__ void name(Tensors tensors) {                    \
    const int index = blockIdx.x * blockDim.x + threadIdx.x; \
    if (index < (element_count)) name##_at(tensors, index);  \
  }
PROFSIM_EACH_KERNEL(PROFSIM_DEFINE)

#define PROFSIM_LAUNCH(name, element_count) \
  case Kernel::name: name<<<block_count_for(element_count), threads_per_block, 0, stream>>>(tensors); break;

cudaError_t launch_kernel(Kernel kernel, const Tensors& tensors, cudaStream_t stream) {
  switch (kernel) { PROFSIM_EACH_KERNEL(PROFSIM_LAUNCH) }
  return cudaGetLastError();
}

}  // namespace profsim::workload
