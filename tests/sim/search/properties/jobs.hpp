#pragma once

#include <string>
#include <vector>

#include "document/emit.hpp"
#include "document/parse.hpp"
#include "hosts/scenario_tree.hpp"
#include "search/properties/checker.hpp"

namespace profsim::search_tests {

inline Scenario job(const std::string& yaml) { return read_scenario(parse_yaml(yaml, {})); }

/// One line, without the stack.
inline std::string text_of(const Scenario& scenario) {
  Node tree = scenario_tree(scenario);
  tree.erase("stack");
  return to_flow(tree);
}

inline std::vector<std::string> causes_of(const Checker& checker) {
  std::vector<std::string> causes;
  for (const Violation& violation : checker.violations()) causes.push_back(violation.cause());
  return causes;
}

}  // namespace profsim::search_tests
