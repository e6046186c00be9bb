#pragma once

#include "readers/python/python_survey.hpp"

namespace profsim {

/// The Python files outside the scanned paths that those inside may import, directly or not. A script that is
/// named alone may have its profiler there.
std::vector<PythonDigest> imported_files(const std::vector<std::string>& paths,
                                         const std::vector<PythonDigest>& inside);

}  // namespace profsim
