#include "hosts/python_text.hpp"

#include <fmt/format.h>

#include "document/emit.hpp"
#include "document/spelling.hpp"

namespace profsim::repro {

void refuse(std::string_view what, std::string_view why) {
  throw CannotExpress(fmt::format("cannot reproduce {}: {}", what, why));
}

// Every escape that the JSON writer uses means the same in Python.
std::string string_literal(std::string_view text) { return to_json(Node::string(text)); }

std::string call_lines(std::string_view head, const Arguments& arguments, std::string_view tail) {
  constexpr std::size_t widest_line = 100;
  std::string line = fmt::format("{}({}){}\n", head, joined(arguments), tail);
  if (line.size() <= widest_line) return line;
  return fmt::format("{}(\n    {},\n){}\n", head, joined(arguments, ",\n    "), tail);
}

}  // namespace profsim::repro
