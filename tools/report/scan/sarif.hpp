#pragma once

#include "scan/scan.hpp"

namespace profsim {

/// A SARIF 2.1.0 log. Files under the current folder get relative addresses, as code scanning wants them.
std::string sarif_log(const TreeScan& scan, std::string_view version);

}  // namespace profsim
