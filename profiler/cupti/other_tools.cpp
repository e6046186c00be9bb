#include "other_tools.hpp"

#include <cupti_callbacks.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cupti_error.hpp"

namespace profsim::recorder {
namespace {

bool pytorch_is_loaded() {
  void* library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) dlclose(library);
  return library != nullptr;
}

/// NVIDIA's tools reach the program that they launch through these.
bool was_launched_by_a_tool() {
  static constexpr std::array variables{"CUDA_INJECTION64_PATH", "NSYS_PROFILING_SESSION_ID",
                                        "NV_NSIGHT_INJECTION_PORT_BASE", "NV_SANITIZER_INJECTION_PORT_BASE"};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment
  return std::ranges::any_of(variables, [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

void require_no_other_tool() {
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult result = cuptiSubscribe(
      &subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr);
  // PyTorch's profiler keeps its subscription from its first use on, though it is idle.
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED && pytorch_is_loaded() &&
      !was_launched_by_a_tool()) {
    return;
  }
  check_cupti(result, "cuptiSubscribe");
  // Records need no subscription, and a PyTorch that is refused one never records a GPU again.
  cuptiUnsubscribe(subscriber);
}

}  // namespace profsim::recorder
