#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>

#include "workload/network/gpu.hpp"

namespace profsim::workload {
namespace {

// Beside the program in a build tree, and among the libraries once installed.
std::filesystem::path find_cuda_module() {
  std::error_code error;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
  if (error) return {};
  for (const char* place : {".", PROFSIM_MODULE_FOLDER}) {
    auto path = folder / place / "libprofsim_cuda.so";
    if (std::filesystem::exists(path, error)) return path;
  }
  return {};
}

}  // namespace

ProfiledGpu open_cuda_gpu() {
  const std::filesystem::path path = find_cuda_module();
  // Never closed, since CUPTI keeps its callbacks.
  void* module = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW);
  void* entry = module == nullptr ? nullptr : dlsym(module, "profsim_open_cuda_gpu");
  if (entry == nullptr) {
    const std::string cause = path.empty() ? "this profsim was built without its CUDA workloads"
                                           : std::string("the CUDA workloads cannot be loaded: ") + dlerror();
    const bool has_driver = dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
    throw std::runtime_error(has_driver ? cause : "no NVIDIA driver was found, and " + cause);
  }
  ProfiledGpu profiled;
  reinterpret_cast<decltype(profsim_open_cuda_gpu)*>(entry)(profiled);
  return profiled;
}

}  // namespace profsim::workload
