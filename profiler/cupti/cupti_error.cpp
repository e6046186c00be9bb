#include "cupti_error.hpp"

#include <stdexcept>
#include <string>

namespace profsim::recorder {
namespace {

// By number, since older toolkits lack some of the names.
const char* cause_of(int result) {
  switch (result) {
    case 15: return "CUPTI cannot reach the NVIDIA driver, or the driver is older than this toolkit needs: ";
    case 23:
    case 39:
      return "another profiler is attached (Nsight, cuda-gdb or compute-sanitizer), and CUPTI "
             "serves only one: ";
    case 35:
    case 40: return "this user may not profile the GPU: ";
    case 33: return "CUPTI does not support this virtual GPU: ";
    case 41:
    case 42:
    case 43:
    case 44:
    case 45: return "CUPTI does not support this GPU's mode: ";
    default: return "";
  }
}

}  // namespace

void check_cupti(CUptiResult result, const char* function) {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  if (cuptiGetResultString(result, &name) != CUPTI_SUCCESS || name == nullptr) name = "an unknown error";
  throw std::runtime_error(std::string(cause_of(result)) + function + " failed with " + name);
}

}  // namespace profsim::recorder
