#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace profsim::shell {

/// The value of whole numbers joined by + - * / % and brackets. Empty for anything else.
std::optional<std::int64_t> evaluate(std::string_view expression);

}  // namespace profsim::shell
