#include "search/counterexamples/weight.hpp"

#include "hosts/registry.hpp"

namespace profsim {

std::int64_t weight_of(const Scenario& scenario) {
  const RegisteredHost& host = host_of(scenario);
  std::int64_t weight = host.search.weight + (scenario.stack != host.blank.stack ? 2 * staged_weight : 0);
  for (const Key& key : host.drawn_keys) {
    const Fuzz& fuzz = key.options.fuzz;
    if (fuzz.odds == Odds::always) {
      weight += key.field->weight(scenario);
    } else if (!key.field->is_default(scenario)) {
      weight += key_weight + fuzz.extra_weight + key.field->weight(scenario);
    }
  }
  return weight;
}

}  // namespace profsim
