#include "scenario/scenario.hpp"

#include "scenario/host_model.hpp"

namespace profsim {

const LoopSpec& loop_of(const Scenario& scenario) {
  static const LoopSpec none;
  return runs_own_loop(scenario) ? std::get<LoopSpec>(scenario.own_code) : none;
}

const Script& script_of(const Scenario& scenario) {
  static const Script none;
  return runs_script(scenario) ? std::get<Script>(scenario.own_code) : none;
}

std::string_view host_name(const Scenario& scenario) { return scenario.host->name; }

std::vector<std::string> object_names(const Scenario& scenario) {
  std::vector<std::string> names{"profiler"};
  for (const NamedProfiler& profiler : scenario.profilers) names.push_back(profiler.name);
  return names;
}

}  // namespace profsim
