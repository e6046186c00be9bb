#pragma once

#include "readers/shell/state.hpp"

namespace profsim::shell {

struct Computed {
  std::optional<std::int64_t> value;  ///< empty if it rests on something unknown, or bash would reject it
  bool is_assumed = false;
};

/// Evaluates one of bash's arithmetic expressions, already expanded, and makes its assignments. Where the
/// value is not known, every variable that it could assign to becomes unknown.
Computed evaluate(const Text& expression, State& state);

}  // namespace profsim::shell
