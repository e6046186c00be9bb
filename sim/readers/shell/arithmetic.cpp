#include "readers/shell/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "document/spelling.hpp"

namespace profsim::shell {
namespace {

/// Thrown where the value cannot be had.
struct NotKnown {};

struct Operator {
  std::string_view sign;
  int precedence;
};

// Longer signs come before those that they begin with.
constexpr std::array<Operator, 19> operators{{{"||", 1},
                                              {"&&", 2},
                                              {"==", 6},
                                              {"!=", 6},
                                              {"<=", 7},
                                              {">=", 7},
                                              {"<<", 8},
                                              {">>", 8},
                                              {"**", 11},
                                              {"|", 3},
                                              {"^", 4},
                                              {"&", 5},
                                              {"<", 7},
                                              {">", 7},
                                              {"+", 9},
                                              {"-", 9},
                                              {"*", 10},
                                              {"/", 10},
                                              {"%", 10}}};

std::int64_t apply(std::string_view sign, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (sign == "+" && !__builtin_add_overflow(left, right, &result)) return result;
  if (sign == "-" && !__builtin_sub_overflow(left, right, &result)) return result;
  if (sign == "*" && !__builtin_mul_overflow(left, right, &result)) return result;
  if (sign == "/" && right != 0 && right != -1) return left / right;
  if (sign == "%" && right != 0 && right != -1) return left % right;
  if (sign == "**" && right >= 0 && right < 64)
    return right == 0 ? 1 : apply("*", left, apply("**", left, right - 1));
  if (sign == "<<" && right >= 0) return apply("*", left, apply("**", 2, right));
  if (sign == ">>" && right >= 0 && right < 64) return left >> right;
  if (sign == "&") return left & right;
  if (sign == "|") return left | right;
  if (sign == "^") return left ^ right;
  const std::array<std::pair<std::string_view, bool>, 8> tests{{{"||", left != 0 || right != 0},
                                                                {"&&", left != 0 && right != 0},
                                                                {"==", left == right},
                                                                {"!=", left != right},
                                                                {"<=", left <= right},
                                                                {">=", left >= right},
                                                                {"<", left < right},
                                                                {">", left > right}}};
  for (const auto& [test, holds] : tests) {
    if (sign == test) return holds ? 1 : 0;
  }
  throw NotKnown();
}

class Evaluator {
 public:
  Evaluator(State& state, Letter place) : state_(state), place_(place) {}

  std::int64_t evaluate_all(const Text& expression) {
    const std::optional<std::string> text = known(expression);
    if (!text) throw NotKnown();
    is_assumed |= shell::is_assumed(expression);
    const std::string_view outer = std::exchange(rest_, trimmed(*text));
    std::int64_t value = 0;
    if (!rest_.empty()) {
      do {
        value = read_assignment();
      } while (take(","));
    }
    if (!trimmed(std::exchange(rest_, outer)).empty()) throw NotKnown();
    return value;
  }

  bool is_assumed = false;

 private:
  bool take(std::string_view sign) {
    rest_ = trimmed(rest_);
    const bool found = rest_.starts_with(sign);
    rest_.remove_prefix(found ? sign.size() : 0);
    return found;
  }

  std::string take_word() {
    rest_ = trimmed(rest_);
    const auto end = std::ranges::find_if_not(
        rest_, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
    std::string word(rest_.begin(), end);
    rest_.remove_prefix(word.size());
    return word;
  }

  std::int64_t value_of(const std::string& word) {
    if (word.empty()) throw NotKnown();
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) {
      char* end = nullptr;
      const std::int64_t number = std::strtoll(word.c_str(), &end, 0);  // as in bash, 010 is 8
      if (*end != '\0' || word.size() > 18) throw NotKnown();
      return number;
    }
    const Variable* variable = state_.find(word);
    if (variable == nullptr || variable->is_ragged) throw NotKnown();
    return variable->find("0") == nullptr ? 0 : evaluate_all(Text(*variable->find("0")));
  }

  std::int64_t store(const std::string& name, std::int64_t value) {
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0) throw NotKnown();
    place_.assumed = is_assumed;
    if (skipping_ == 0) state_.assign(name, text_like(std::to_string(value), place_));
    return value;
  }

  std::int64_t read_assignment() {
    const std::string_view before = rest_;
    const std::string name = take_word();
    if (!name.empty() && !take("==")) {
      if (take("=")) return store(name, read_assignment());
      for (const std::string sign : {"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"}) {
        if (!take(sign + "=")) continue;
        const std::int64_t old = value_of(name);
        return store(name, apply(sign, old, read_assignment()));
      }
    }
    rest_ = before;
    const std::int64_t condition = read_operations(1);
    if (!take("?")) return condition;
    const std::int64_t first = unless(condition == 0, [this] { return read_assignment(); });
    if (!take(":")) throw NotKnown();
    const std::int64_t second = unless(condition != 0, [this] { return read_assignment(); });
    return condition != 0 ? first : second;
  }

  /// An operand that bash skips makes no assignment.
  template <class Read>
  std::int64_t unless(bool is_skipped, Read read) {
    skipping_ += is_skipped ? 1 : 0;
    const std::int64_t value = read();
    skipping_ -= is_skipped ? 1 : 0;
    return value;
  }

  std::int64_t read_operations(int least_precedence) {
    std::int64_t left = read_operand();
    while (true) {
      rest_ = trimmed(rest_);
      const auto* next = std::ranges::find_if(
          operators, [this](const Operator& each) { return rest_.starts_with(each.sign); });
      if (next == operators.end() || next->precedence < least_precedence) return left;
      take(next->sign);
      const bool is_settled = next->sign == (left == 0 ? "&&" : "||");
      left = apply(next->sign, left, unless(is_settled, [&] {
                     return read_operations(next->precedence + (next->sign == "**" ? 0 : 1));
                   }));
    }
  }

  std::int64_t read_operand() {
    // This bounds the depth too, and what variables that name each other can cost.
    if (++operand_count_ > 500) throw NotKnown();
    if (take("(")) {
      const std::int64_t value = read_assignment();
      if (!take(")")) throw NotKnown();
      return value;
    }
    for (const std::string sign : {"+", "-"}) {
      if (take(sign + sign)) {
        const std::string name = take_word();
        return store(name, apply(sign, value_of(name), 1));
      }
      if (take(sign)) return apply(sign, 0, read_operand());
    }
    if (take("!")) return read_operand() == 0 ? 1 : 0;
    if (take("~")) return ~read_operand();
    const std::string word = take_word();
    const std::int64_t value = value_of(word);
    for (const std::string sign : {"+", "-"}) {
      if (take(sign + sign)) store(word, apply(sign, value, 1));
    }
    return value;
  }

  State& state_;
  Letter place_;
  std::string_view rest_;
  int skipping_ = 0;
  int operand_count_ = 0;
};

/// Every name beside a sign that assigns.
void forget_targets(const Text& expression, State& state) {
  for (std::size_t index = 0; index < expression.size(); ++index) {
    const std::size_t length = name_length(expression, index);
    if (length == 0) continue;
    const std::string before = plain(part(expression, index - std::min<std::size_t>(index, 8), index));
    const std::string after = plain(part(expression, index + length, index + length + 12));
    const std::string_view next = trimmed(after);
    const std::string_view sign = next.substr(0, next.find_first_not_of("+-*/%<>&|^="));
    const bool assigns = sign.find('=') != std::string_view::npos && !sign.starts_with("==") &&
                         !sign.starts_with("<=") && !sign.starts_with(">=");
    const bool counts = sign.starts_with("++") || sign.starts_with("--") || trimmed(before).ends_with("++") ||
                        trimmed(before).ends_with("--");
    const std::string name = plain(part(expression, index, index + length));
    if (next.starts_with('[')) {
      state.put(name, state.copy_of(name).in_doubt());
    } else if (assigns || counts) {
      state.assign(name, marked(text_like("$" + name, expression[index]), &Letter::unresolved));
    }
    index += length - 1;
  }
}

}  // namespace

Computed evaluate(const Text& expression, State& state) {
  Letter place = expression.empty() ? Letter{} : expression.front();
  place.quoted = false;
  Evaluator evaluator(state, place);
  try {
    return {evaluator.evaluate_all(expression), evaluator.is_assumed};
  } catch (const NotKnown&) {
    forget_targets(expression, state);
    return {};
  }
}

}  // namespace profsim::shell
