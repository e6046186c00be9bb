// Spin and `verify` must find the same properties broken, in both policies and with each planted table.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "document/spelling.hpp"
#include "search/counterexamples/workers.hpp"
#include "search/verify/promela.hpp"
#include "search/verify/script_search.hpp"
#include "sim/search/properties/planted_bugs.hpp"
#include "support/scratch.hpp"

namespace profsim {
namespace {

using Broken = std::set<std::string_view>;

constexpr std::array modelled{Property::recorder_order,    Property::ends_idle,
                              Property::legal_transition,  Property::marked_delivered,
                              Property::unmarked_withheld, Property::no_empty_trace,
                              Property::no_mixed_trace,    Property::job_survives};

struct Trial {
  std::string name;
  PolicyKind policy;
  Tables machine;
  /// The property that a planted bug must break.
  std::optional<Property> planted;
};

Broken by_spin(const Trial& trial) {
  const support::Scratch folder;
  folder.write("model.pml", promela_model(trial.policy, trial.machine));
  const std::string command = "cd '" + folder.path().string() +
                              "' && (spin -a model.pml && cc -w -DSAFETY -DNOREDUCE -o pan pan.c && "
                              "./pan -c0 -n -m200000 -w20) >report 2>&1";
  const int status = std::system(command.c_str());
  const std::string report = folder.read("report");
  const auto says = [&report](const std::string& words) { return report.find(words) != std::string::npos; };
  if (status != 0 || !says("states, stored") || says("too small") || says("not completed") ||
      says("invalid end state (")) {
    throw std::runtime_error(trial.name + ": Spin did not finish its search:\n" + report.substr(0, 2000));
  }
  Broken broken;
  for (const Property property : modelled) {
    if (says("assertion violated " + folded(name(property)))) broken.insert(name(property));
  }
  return broken;
}

Broken by_verify(const Trial& trial) {
  const Exploration found =
      search_scripts({{.policy = trial.policy, .handler = Handler::tensorboard}, ActionPairs(4)},
                     trial.planted ? Bounds{.state_count = 20'000} : Bounds{}, {{.tables = &trial.machine}});
  if (!found.closed && !trial.planted) throw std::runtime_error(trial.name + ": the search did not close");
  Broken broken;
  for (const auto& [violation, scenario] : found.shortest) {
    if (std::ranges::count(modelled, violation.property()) > 0) broken.insert(name(violation.property()));
  }
  return broken;
}

bool verdicts_agree(const Trial& trial) {
  const Broken spin = by_spin(trial);
  const Broken verify = by_verify(trial);
  const bool agree =
      spin == verify &&
      (trial.planted ? spin.contains(name(*trial.planted))
                     : spin.size() == (trial.policy == PolicyKind::safe ? 0 : modelled.size()));
  fmt::print("{} {}\n  Spin:   {}\n  verify: {}\n", agree ? "agree:" : "DIFFER:", trial.name,
             spin.empty() ? "nothing broken" : joined(spin),
             verify.empty() ? "nothing broken" : joined(verify));
  return agree;
}

int compare_verdicts() {
  std::vector<Trial> trials{{"safe", PolicyKind::safe, tables()},
                            {"upstream", PolicyKind::upstream, tables()}};
  for (const search_tests::PlantedBug& bug : search_tests::bugs_in_tables()) {
    if (std::ranges::count(modelled, bug.broken) == 0) continue;
    trials.push_back({bug.name, PolicyKind::safe, bug.faulty_tables(), bug.broken});
  }
  std::vector<int> agreed(trials.size());
  run_tasks(trials.size(), core_count(),
            [&](std::size_t index) { agreed[index] = verdicts_agree(trials[index]) ? 1 : 0; });
  const auto failed_count = std::ranges::count(agreed, 0);
  fmt::print("spin: {} passed, {} failed\n", std::ssize(trials) - failed_count, failed_count);
  return failed_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace profsim

int main() {
  try {
    return profsim::compare_verdicts();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
