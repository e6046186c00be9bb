#include "finds/subject.hpp"

#include "result/simulate.hpp"

namespace profsim {

Judge Subject::judge(const Scenario& scenario, RowCoverage* coverage) const {
  Judge judge(scenario);
  const std::array<Observer*, 2> both{&judge, coverage};
  const Observers observers(both.data(), coverage != nullptr ? 2 : 1);
  if (misread) {
    run_job(view_of(scenario), observers, options);
  } else {
    run_job(scenario, observers, options);
  }
  return judge;
}

}  // namespace profsim
