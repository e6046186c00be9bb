// The functions that need a driver, and two of CUPTI's that do not, which are passed on so that they can
// fail.
#include <cuda.h>
#include <cupti_callbacks.h>
#include <dlfcn.h>

#include <cstdio>
#include <utility>

#include "fake_cuda.hpp"

namespace {

template <class Result, class Body>
Result stand_in(const char* function, Body body) {
  FakeCuda& fake = FakeCuda::current();
  if (const int failure = fake.enter(function)) return static_cast<Result>(failure);
  if constexpr (std::is_void_v<decltype(body(fake))>) {
    body(fake);
    return Result{};
  } else {
    return body(fake);
  }
}

std::array<int, 8> primary_contexts{0, 1, 2, 3, 4, 5, 6, 7};

CUcontext context_of(int device) {
  return device < 0 ? nullptr : reinterpret_cast<CUcontext>(&primary_contexts.at(device));
}

}  // namespace

#define CUPTI(...) \
  return stand_in<CUptiResult>(__func__, [&]([[maybe_unused]] FakeCuda& fake) { __VA_ARGS__; })
#define DRIVER(...) return stand_in<CUresult>(__func__, [&]([[maybe_unused]] FakeCuda& fake) { __VA_ARGS__; })
#define LOCKED const std::lock_guard lock(fake.mutex)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
CUptiResult cuptiGetVersion(uint32_t* version) { CUPTI(*version = fake.version); }
CUptiResult cuptiGetTimestamp(uint64_t* time) { CUPTI(*time = FakeCuda::now_ns()); }
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) { CUPTI(FakeCuda::clock = clock); }
CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
  CUPTI(return type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_SUPPORTED);
}
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*) {
  CUPTI(return std::exchange(fake.subscribed, true) ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS);
}
CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) { CUPTI(fake.subscribed = false); }
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  CUPTI(if (fake.request != request) { fake.request = request; fake.complete = complete; });
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) { CUPTI(LOCKED; fake.enabled.insert(kind)); }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { CUPTI(fake.disable(kind)); }
CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  CUPTI(if (fake.request == nullptr) return CUPTI_ERROR_INVALID_OPERATION;
        fake.flush(flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        return CUPTI_SUCCESS);
}
CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t* count) {
  CUPTI(LOCKED; *count = std::exchange(fake.dropped_count, 0));
}
CUptiResult cuptiActivityPushExternalCorrelationId(CUpti_ExternalCorrelationKind kind, uint64_t id) {
  CUPTI(LOCKED; fake.external_kind = kind; FakeCuda::external_ids().push_back(id));
}
CUptiResult cuptiActivityPopExternalCorrelationId(CUpti_ExternalCorrelationKind, uint64_t* id) {
  CUPTI(auto& ids = FakeCuda::external_ids();
        if (ids.empty()) return CUPTI_ERROR_QUEUE_EMPTY;
        *id = ids.back();
        ids.pop_back();
        return CUPTI_SUCCESS);
}
CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t size, CUpti_Activity** record) {
  static auto* const real = reinterpret_cast<decltype(cuptiActivityGetNextRecord)*>(dlsym(RTLD_NEXT, __func__));
  CUPTI(return real(buffer, size, record));
}
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  static auto* const real = reinterpret_cast<decltype(cuptiGetCallbackName)*>(dlsym(RTLD_NEXT, __func__));
  CUPTI(return real(domain, id, name));
}

CUresult cuInit(unsigned) { DRIVER(return fake.device_count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE); }
CUresult cuGetErrorString(CUresult, const char** text) { *text = "as the test asked"; return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { DRIVER(*count = fake.device_count); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { DRIVER(*device = ordinal); }
CUresult cuDeviceGetName(char* name, int size, CUdevice device) { DRIVER(std::snprintf(name, size, "Fake %d", device)); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { DRIVER(*bytes = size_t{40} << 30); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  static const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 166912},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 167936},
      {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 108}};
  DRIVER(*value = values.at(attribute));
}
CUresult cuCtxGetCurrent(CUcontext* context) { DRIVER(*context = context_of(FakeCuda::current_device())); }
CUresult cuCtxSetCurrent(CUcontext context) {
  DRIVER(FakeCuda::current_device() = context == nullptr ? -1 : *reinterpret_cast<int*>(context));
}
CUresult cuCtxSynchronize() {
  DRIVER(fake.call(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, CUPTI_ACTIVITY_KIND_DRIVER);
         fake.synchronize(FakeCuda::current_device()));
}
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned*, int* active) {
  DRIVER(*active = fake.active_devices.contains(device));
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  DRIVER(++fake.retained_context_count; fake.active_devices.insert(device); *context = context_of(device));
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { DRIVER(--fake.retained_context_count); }
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
