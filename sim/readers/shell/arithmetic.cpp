#include "readers/shell/arithmetic.hpp"

#include "document/limits.hpp"
#include "document/numbers.hpp"
#include "document/spelling.hpp"

namespace profsim::shell {
namespace {

using Value = std::optional<std::int64_t>;

Value read_terms(std::string_view& text, bool products, std::size_t depth);

bool take_sign(std::string_view& text, char sign) {
  text = trimmed(text);
  const bool found = text.starts_with(sign);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

Value read_factor(std::string_view& text, std::size_t depth) {
  if (take_sign(text, '(')) {
    const Value value = depth < limits::nesting_depth ? read_terms(text, false, depth + 1) : std::nullopt;
    return take_sign(text, ')') ? value : std::nullopt;
  }
  const bool leading_zero = text.starts_with('0');
  const Value value = take_digits(text);
  return leading_zero && value != 0 ? std::nullopt : value;  // that is octal
}

Value combine(std::int64_t left, char sign, std::int64_t right) {
  std::int64_t result = 0;
  if (sign == '/' || sign == '%')
    return right <= 0 ? std::nullopt : Value(sign == '/' ? left / right : left % right);
  const bool overflows = sign == '+'   ? __builtin_add_overflow(left, right, &result)
                         : sign == '-' ? __builtin_sub_overflow(left, right, &result)
                                       : __builtin_mul_overflow(left, right, &result);
  return overflows ? std::nullopt : Value(result);
}

Value read_terms(std::string_view& text, bool products, std::size_t depth) {
  const std::string_view signs = products ? "*/%" : "+-";
  const auto operand = [&] { return products ? read_factor(text, depth) : read_terms(text, true, depth); };
  Value value = operand();
  for (text = trimmed(text); value && text.find_first_of(signs) == 0; text = trimmed(text)) {
    const char sign = text.front();
    text.remove_prefix(1);
    const Value right = operand();
    value = right ? combine(*value, sign, *right) : std::nullopt;
  }
  return value;
}

}  // namespace

std::optional<std::int64_t> evaluate(std::string_view expression) {
  const Value value = read_terms(expression, false, 0);
  return expression.empty() ? value : std::nullopt;
}

}  // namespace profsim::shell
