#include "call_names.hpp"

#include <cupti_callbacks.h>

#include <algorithm>
#include <array>

namespace profsim::recorder {
namespace {

// Readers know cudaLaunchKernel, and not cudaLaunchKernel_ptsz_v7000 or __cudaLaunchKernel_v13000.
CallName classify_call(bool driver, std::string_view full_name) {
  full_name.remove_prefix(full_name.starts_with("__") ? 2 : 0);
  const std::string_view name = full_name.substr(0, full_name.find('_'));
  const auto holds = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  if (holds("GraphLaunch")) return {name, ApiCall::Role::graph_launch};
  const bool queues_work = (holds("Launch") && !holds("HostFunc")) || holds("Memcpy") || holds("Memset");
  if (queues_work && !holds("Graph")) return {name, ApiCall::Role::launch};
  if (driver)
    return {name, ApiCall::Role::other, !name.starts_with("cuMem") && name != "cuStreamSynchronize"};
  constexpr std::array<std::string_view, 8> noise{"cudaGetKernel",
                                                  "cudaGetDevice",
                                                  "cudaSetDevice",
                                                  "cudaGetLastError",
                                                  "cudaPeekAtLastError",
                                                  "cudaEventCreate",
                                                  "cudaEventCreateWithFlags",
                                                  "cudaEventDestroy"};
  return {name, ApiCall::Role::other, std::find(noise.begin(), noise.end(), name) != noise.end()};
}

CallName look_up_call(bool driver, std::uint32_t callback_id) {
  const char* name = nullptr;
  const auto domain = driver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API;
  if (cuptiGetCallbackName(domain, callback_id, &name) == CUPTI_SUCCESS && name != nullptr) {
    return classify_call(driver, name);
  }
  return {"(unknown call)"};
}

}  // namespace

CallName call_name(bool driver, std::uint32_t callback_id) {
  // A cache for each thread needs no lock around the CUPTI call.
  struct Entry {
    std::uint64_t key = 0;
    CallName name;
  };
  thread_local std::array<Entry, 61> cache;
  const std::uint64_t key = (std::uint64_t{callback_id} << 1 | (driver ? 1 : 0)) + 1;
  Entry& entry = cache[key % cache.size()];
  if (entry.key != key) entry = {key, look_up_call(driver, callback_id)};
  return entry.name;
}

}  // namespace profsim::recorder
