#include "result/simulate.hpp"

#include "hosts/hosts.hpp"
#include "result/ledger.hpp"

namespace profsim {

std::int64_t run_job(const Scenario& scenario, Observers observers, const RunOptions& options) {
  World world(scenario, observers, options);
  run_host(scenario, world);
  return options.budget - world.budget_left();
}

Result simulate(const Scenario& scenario, const RunOptions& options) {
  Ledger ledger(scenario);
  const std::array<Observer*, 1> observers{&ledger};
  run_job(scenario, observers, options);
  return ledger.close();
}

}  // namespace profsim
