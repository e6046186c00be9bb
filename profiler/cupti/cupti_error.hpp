#pragma once

#include <cupti_result.h>

namespace profsim::recorder {

/// Throws std::runtime_error, saying what the user can do about it, unless the result is success.
void check_cupti(CUptiResult result, const char* function);

}  // namespace profsim::recorder
