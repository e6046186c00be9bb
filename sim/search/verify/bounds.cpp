#include "search/verify/bounds.hpp"

#include "scenario/profiler_setup.hpp"

namespace profsim {

std::vector<ScheduleSpec> Bounds::numbered_schedules() const {
  std::vector<ScheduleSpec> specs;
  ScheduleOptions each;
  for (each.skip_first = 0; each.skip_first <= skip_first; ++each.skip_first) {
    for (each.repeat = 0; each.repeat <= repeat; ++each.repeat) {
      for (each.wait = 0; each.wait <= wait; ++each.wait) {
        for (each.warmup = 0; each.warmup <= warmup; ++each.warmup) {
          for (each.active = 1; each.active <= active; ++each.active) {
            each.skip_first_wait = false;
            specs.push_back(to_spec(each));
            each.skip_first_wait = true;
            if (each.wait > 0) specs.push_back(to_spec(each));
          }
        }
      }
    }
  }
  return specs;
}

std::vector<Phase> Bounds::phases() const {
  std::vector<Phase> list(data_phases.begin(), data_phases.begin() + phase_count);
  if (phase_count > 1) list.push_back(Phase::sanity);
  return list;
}

}  // namespace profsim
