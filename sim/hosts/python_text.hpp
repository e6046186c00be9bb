#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// What each trainer's part of a script from `profsim repro` is written with.
namespace profsim::repro {

/// The scenario is valid, but no script can stand for it. `what()` says why.
class CannotExpress : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void refuse(std::string_view what, std::string_view why = "a script has no way to express it");

using Arguments = std::vector<std::string>;

/// Stands in for a length that the scenario leaves out, when the job ends before that length matters.
inline constexpr std::int64_t any_batch_count = 10;

/// A Python literal.
std::string string_literal(std::string_view text);

/// `head(arguments)tail` and a newline: on one line if that fits, or else with a line for each argument.
std::string call_lines(std::string_view head, const Arguments& arguments, std::string_view tail = "");

}  // namespace profsim::repro
