#pragma once

namespace profsim::recorder {

/// Throws std::runtime_error if Nsight or the like is attached, since CUPTI serves one tool at a time.
void require_no_other_tool();

}  // namespace profsim::recorder
