#include "search/counterexamples/subject.hpp"

#include "hosts/simulate.hpp"

#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

struct NestingWatch final : Observer {
  void profilers_nested() override { nested = true; }
  bool nested = false;
};

/// A checker follows one object. Unless they nest, each one does beside the others what it would do alone.
Checker check_each_object(const Scenario& scenario, const Subject& subject, RowCoverage* coverage) {
  Checker whole(scenario);
  NestingWatch watch;
  const std::array<Observer*, 1> observers{&watch};
  run_job(scenario, observers, subject.options);
  if (watch.nested) whole.note_nesting();
  for (std::size_t index = 0; index <= scenario.profilers.size() && !watch.nested; ++index)
    whole.absorb(subject.checker(view_of_object(scenario, index), coverage));
  return whole;
}

}  // namespace

Checker Subject::checker(const Scenario& scenario, RowCoverage* coverage) const {
  if (!scenario.profilers.empty() && !scenario.followed_object)
    return check_each_object(scenario, *this, coverage);
  Checker checker(scenario);
  const std::array<Observer*, 2> both{&checker, coverage};
  const Observers observers(both.data(), coverage != nullptr ? 2 : 1);
  run_job(scenario, observers, options);
  return checker;
}

}  // namespace profsim
