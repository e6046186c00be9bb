#include "search/counterexamples/subject.hpp"

#include "hosts/simulate.hpp"

namespace profsim {

Checker Subject::checker(const Scenario& scenario, RowCoverage* coverage) const {
  Checker checker(scenario);
  const std::array<Observer*, 2> both{&checker, coverage};
  const Observers observers(both.data(), coverage != nullptr ? 2 : 1);
  run_job(scenario, observers, options);
  return checker;
}

}  // namespace profsim
