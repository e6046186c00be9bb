#include "findings/rule.hpp"

#include <algorithm>

#include "findings/audit_rule.hpp"

namespace profsim {

namespace rules {
#define PROFSIM_RULE(rule_name, spelling) \
  namespace rule_name {                   \
  extern const Rule rule;                 \
  }
#define PROFSIM_AUDIT_RULE(rule_name, spelling) \
  namespace rule_name {                         \
  extern const AuditRule audit_rule;            \
  }
#include "findings/codes.def"
}  // namespace rules

const Rule& rule_of(Code code) {
  static constexpr std::array all{
#define PROFSIM_RULE(rule_name, spelling) &rules::rule_name::rule,
#define PROFSIM_AUDIT_RULE(rule_name, spelling)
#include "findings/codes.def"
  };
  return *all.at(static_cast<std::size_t>(code));
}

std::span<const NamedAuditRule> audit_rules() {
  static constexpr std::array all{
#define PROFSIM_RULE(rule_name, spelling)
#define PROFSIM_AUDIT_RULE(rule_name, spelling) NamedAuditRule{spelling, &rules::rule_name::audit_rule},
#include "findings/codes.def"
  };
  return all;
}

int newest_code_set() {
  int newest = 0;
  for (const Code code : all_of<Code>) newest = std::max(newest, rule_of(code).since);
  return newest;
}

}  // namespace profsim
