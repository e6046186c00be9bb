#pragma once

#include "audit/audit.hpp"
#include "report/terminal.hpp"

namespace profsim {

std::string audit_text(const Audit& audit, const Palette& palette);
std::string audit_json(const Audit& audit);

}  // namespace profsim
