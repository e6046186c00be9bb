#include "driver.hpp"

#include <dlfcn.h>

#include <array>
#include <stdexcept>
#include <string>

// cuda.h renames some functions by macro, so the name is expanded before it is quoted.
#define PROFSIM_QUOTE(symbol) #symbol
#define PROFSIM_DRIVER(function, ...) \
  call<decltype(function)>(PROFSIM_QUOTE(function) __VA_OPT__(, ) __VA_ARGS__)

namespace profsim::recorder {

void* Driver::find(const char* symbol) const {
  void* address = dlsym(library_, symbol);
  if (address == nullptr)
    throw std::runtime_error(std::string("the NVIDIA driver is too old: it lacks ") + symbol);
  return address;
}

template <class Function, class... Arguments>
void Driver::call(const char* symbol, Arguments... arguments) const {
  const CUresult result = reinterpret_cast<Function*>(find(symbol))(arguments...);
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_NO_DEVICE) throw std::runtime_error("no CUDA device was found");
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    throw std::runtime_error("no NVIDIA driver: the libcuda that was found is the toolkit's stub");
  }
  const char* text = nullptr;
  reinterpret_cast<decltype(cuGetErrorString)*>(find("cuGetErrorString"))(result, &text);
  throw std::runtime_error(std::string(symbol) + " failed with CUDA error " + std::to_string(result) +
                           (text != nullptr ? std::string(" (") + text + ")" : ""));
}

Driver::Driver() : library_(RTLD_DEFAULT) {
  if (dlsym(RTLD_DEFAULT, "cuInit") == nullptr) {
    library_ = dlopen("libcuda.so.1", RTLD_LAZY);
    if (library_ == nullptr) throw std::runtime_error(std::string("no NVIDIA driver: ") + dlerror());
  }
  PROFSIM_DRIVER(cuInit, 0U);
  int count = 0;
  PROFSIM_DRIVER(cuDeviceGetCount, &count);
  if (count <= 0) throw std::runtime_error("no CUDA device was found");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    PROFSIM_DRIVER(cuDeviceGet, &devices_.emplace_back(), ordinal);
    gpus_.push_back(describe(devices_.back()));
  }
}

GpuProperties Driver::describe(CUdevice device) const {
  std::array<char, 256> name{};
  PROFSIM_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), device);
  std::size_t memory_bytes = 0;
  PROFSIM_DRIVER(cuDeviceTotalMem, &memory_bytes, device);
  const auto read = [&](CUdevice_attribute attribute) {
    int value = 0;
    PROFSIM_DRIVER(cuDeviceGetAttribute, &value, attribute, device);
    return value;
  };
  return {.name = name.data(),
          .memory_bytes = memory_bytes,
          .compute_major = read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
          .compute_minor = read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .threads_per_block = read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .threads_per_multiprocessor = read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
          .registers_per_block = read(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
          .registers_per_multiprocessor = read(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
          .warp_size = read(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
          .shared_bytes_per_block = read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
          .shared_bytes_per_block_opt_in = read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          .shared_bytes_per_multiprocessor = read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
          .reserved_shared_bytes_per_block = read(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
          .multiprocessor_count = read(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
}

void Driver::synchronize() const {
  CUcontext current = nullptr;
  PROFSIM_DRIVER(cuCtxGetCurrent, &current);
  if (current != nullptr) PROFSIM_DRIVER(cuCtxSynchronize);
  for (const CUdevice device : devices_) {
    unsigned flags = 0;
    int active = 0;
    PROFSIM_DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &active);
    if (active != 0) synchronize_primary_context(device, current);
  }
}

void Driver::synchronize_primary_context(CUdevice device, CUcontext current) const {
  CUcontext primary = nullptr;
  PROFSIM_DRIVER(cuDevicePrimaryCtxRetain, &primary, device);
  // The job's thread gets its context back whatever fails.
  std::exception_ptr failure;
  const auto attempt = [&](auto action) {
    try {
      action();
    } catch (const std::exception&) {
      if (!failure) failure = std::current_exception();
    }
  };
  if (primary != current) {
    attempt([&] {
      PROFSIM_DRIVER(cuCtxSetCurrent, primary);
      PROFSIM_DRIVER(cuCtxSynchronize);
    });
    attempt([&] { PROFSIM_DRIVER(cuCtxSetCurrent, current); });
  }
  attempt([&] { PROFSIM_DRIVER(cuDevicePrimaryCtxRelease, device); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace profsim::recorder
