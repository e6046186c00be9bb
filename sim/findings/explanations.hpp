#pragma once

#include <string_view>

#include "findings/finding.hpp"

namespace profsim {

struct Explanation {
  std::string_view level;
  std::string_view summary;
  std::string_view cause;
  std::string_view fix;
};

/// The long form of a finding.
Explanation explanation_of(Code code);

/// What a result's `error` or warning means.
std::string_view meaning_of(JobError error);
std::string_view meaning_of(StackWarning warning);

}  // namespace profsim
