#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "document/parse.hpp"
#include "hosts/scenario_tree.hpp"

namespace profsim::support {

inline const std::filesystem::path source_folder = PROFSIM_SOURCE_DIR;

/// A scenario, and what the real stack did with it.
struct CorpusCase {
  Scenario scenario;
  Node observed;
  std::string where;
};

/// Calls `visit(CorpusCase&)` for each line of a file in tests/data/corpus, and returns how many there were.
template <class Visit>
int for_each_case(const std::string& file, Visit visit) {
  std::ifstream stream(source_folder / "tests/data/corpus" / file);
  int count = 0;
  for (std::string line; std::getline(stream, line); ++count) {
    Node record = parse_json(line, Position::in(file));
    CorpusCase each{read_scenario(*record.find("scenario")), std::move(*record.find("observed")),
                    file + ":" + std::to_string(count + 1)};
    visit(each);
  }
  return count;
}

inline const std::vector<std::string> corpus_files{"torch-2.14.1-lightning-2.6.6.jsonl",
                                                   "torch-2.5.1-lightning-2.6.6.jsonl",
                                                   "torch-1.11.0-lightning-1.6.3.jsonl"};

}  // namespace profsim::support
