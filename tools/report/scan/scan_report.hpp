#pragma once

#include "report/terminal.hpp"
#include "scan/scan.hpp"

namespace profsim {

/// The findings, the profilers, the jobs and the counts. Long lists are cut, unless `lists_all`.
std::string scan_text(const TreeScan& scan, const Palette& palette, bool lists_all);
std::string scan_json(const TreeScan& scan);
/// For GitHub Actions. What is open is a notice, or with `strict` an error.
std::string scan_annotations(const TreeScan& scan, bool strict);

/// The message, the help and the lines to paste.
std::string whole_message(const Alert& alert);

}  // namespace profsim
