#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "document/edit/patch.hpp"
#include "document/position.hpp"
#include "scenario/choices.hpp"

namespace profsim {

enum class Code : std::uint8_t {
#define PROFSIM_RULE(rule_name, spelling) rule_name,
#define PROFSIM_AUDIT_RULE(rule_name, spelling)
#include "findings/codes.def"
};
constexpr auto spellings(Code /*tag*/) {
  return std::to_array<std::string_view>({
#define PROFSIM_RULE(rule_name, spelling) spelling,
#define PROFSIM_AUDIT_RULE(rule_name, spelling)
#include "findings/codes.def"
  });
}

enum class Level : std::uint8_t { warning, error };
constexpr auto spellings(Level /*tag*/) { return words("warning", "error"); }

struct Finding {
  Code code{};
  Level level = Level::warning;
  std::string message;
  std::string key;  ///< the scenario key to point at
  /// Another finding of the same job, of which this is only an effect. The two share one fix.
  std::optional<Code> caused_by;
  Position position;
  std::string help;
  std::vector<std::string> offers;  ///< the simulated changes that `help` lists, the fix first
  /// The `--set` values under which the job was simulated without this finding.
  std::vector<std::string> fix;
  /// The same change in the user's own files, which were read back with it. Null if it could not be made.
  std::shared_ptr<const Patch> patch;
  std::string why_no_patch;  ///< for a fix that has to be made by hand
  std::string alternative;   ///< lines that need nothing installed, where the patch does
};

using Findings = std::vector<Finding>;

inline const Finding* find_code(const Findings& findings, Code code) {
  for (const Finding& finding : findings) {
    if (finding.code == code) return &finding;
  }
  return nullptr;
}

}  // namespace profsim
