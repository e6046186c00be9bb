#include "scan/stored_facts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/emit.hpp"
#include "hosts/simulate.hpp"

namespace profsim {
namespace {

/// A release is chosen, and so is whatever `--set` gives for one run.
bool is_choice(const Fact& fact) { return fact.position.line == 0 || fact.setting.starts_with("stack."); }

bool is_written(const Job& job, const std::string& key) {
  const Node* value = job.document.find_path(key);
  const auto is_about_key = [&key](const Gap& gap) { return !gap.key.empty() && key.starts_with(gap.key); };
  return value != nullptr && value->position.line > 0 &&
         std::ranges::none_of(job.scenario.gaps, is_about_key);
}

/// Then an argument that the files leave out has its default, which is as much the job's own.
bool has_known_profiler(const Job& job) {
  const std::optional<Unknown> unknown = simulate(job.scenario).unknown;
  return job.scenario.gaps.empty() && job.document.find_path("profiler.unread") == nullptr &&
         (!unknown || unknown->key.starts_with("data.") || unknown->key.starts_with("loop."));
}

}  // namespace

void require_facts_to_agree(const Job& job, const std::vector<Fact>& facts, const LoadWith& load) {
  for (const Fact& fact : facts) {
    if (is_choice(fact)) continue;
    const std::string key = fact.setting.substr(0, fact.setting.find('='));
    std::vector<std::string> others;
    for (const Fact& other : facts) {
      if (is_choice(other) || !other.setting.starts_with(key + "=")) others.push_back(other.setting);
    }
    Job own;
    try {
      own = load(others);
    } catch (const BadInput&) {
      continue;  // the job cannot do without it
    }
    const bool is_given = is_written(own, key);
    if (own.scenario == job.scenario ||
        !(is_given || (key.starts_with("profiler.") && has_known_profiler(own))))
      continue;
    const std::string source = position_of(own.document, key).text();
    throw BadSettings(fact.position, fmt::format("the fact {} contradicts {}, which {}; take the fact out, "
                                                 "since it would hide a change to the job",
                                                 fact.setting, source,
                                                 is_given ? "gives " + to_flow(*own.document.find_path(key))
                                                          : "leaves it at its default"));
  }
}

}  // namespace profsim
