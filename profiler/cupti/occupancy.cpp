#include "occupancy.hpp"

#include <cuda_occupancy.h>

#include <algorithm>
#include <climits>
#include <cmath>

namespace profsim::recorder {

std::int8_t estimate_occupancy(const GpuProperties& gpu, const CUpti_ActivityKernel9& kernel) {
  cudaOccDeviceProp device;
  device.computeMajor = gpu.compute_major;
  device.computeMinor = gpu.compute_minor;
  device.maxThreadsPerBlock = gpu.threads_per_block;
  device.maxThreadsPerMultiprocessor = gpu.threads_per_multiprocessor;
  device.regsPerBlock = gpu.registers_per_block;
  device.regsPerMultiprocessor = gpu.registers_per_multiprocessor;
  device.warpSize = gpu.warp_size;
  device.sharedMemPerBlock = gpu.shared_bytes_per_block;
  device.sharedMemPerMultiprocessor = gpu.shared_bytes_per_multiprocessor;
  device.numSms = gpu.multiprocessor_count;
  device.sharedMemPerBlockOptin = gpu.shared_bytes_per_block_opt_in;
  device.reservedSharedMemPerBlock = gpu.reserved_shared_bytes_per_block;

  // The kernel did launch, so it had opted in to whatever shared memory it used.
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = INT_MAX;
  function.numRegs = kernel.registersPerThread;
  function.sharedSizeBytes = kernel.staticSharedMemory;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = kernel.dynamicSharedMemory;

  const cudaOccDeviceState state;
  const int block_size = kernel.blockX * kernel.blockY * kernel.blockZ;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, block_size,
                                              kernel.dynamicSharedMemory) != CUDA_OCC_SUCCESS) {
    return -1;
  }
  const double launched = 1.0 * kernel.gridX * kernel.gridY * kernel.gridZ / gpu.multiprocessor_count;
  const double resident = std::min<double>(launched, result.activeBlocksPerMultiprocessor);
  return static_cast<std::int8_t>(std::lround(100 * resident * block_size / gpu.threads_per_multiprocessor));
}

}  // namespace profsim::recorder
