#pragma once

#include <string>
#include <vector>

namespace profsim {

/// One transition table, by name. Its first row leaves the initial state.
struct Diagram {
  struct Row {
    std::string source;
    std::string event;
    std::string target;
    std::vector<std::string> commands;
  };

  std::string name;
  std::vector<Row> rows;
};

/// "recorder", "upstream" and "safe", from the tables that the profiler runs.
std::vector<Diagram> machine_diagrams();

std::string to_mermaid(const std::vector<Diagram>& diagrams);
std::string to_graphviz(const std::vector<Diagram>& diagrams);
std::string to_json(const std::vector<Diagram>& diagrams);

}  // namespace profsim
