#pragma once

#include <cuda_runtime_api.h>

#include "workload/network/kernels.hpp"

namespace profsim::workload {

cudaError_t launch_kernel(Kernel kernel, const Tensors& tensors, cudaStream_t stream);

}  // namespace profsim::workload
