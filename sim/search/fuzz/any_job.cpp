#include "search/fuzz/any_job.hpp"

#include "scenario/shared_keys.hpp"
#include "search/fuzz/shrink.hpp"

namespace profsim {
namespace {

/// A measured release of PyTorch, with the host's that it was measured beside.
void draw_stack(const Host& host, Drawing& drawing) {
  const auto index = static_cast<std::size_t>(drawing.between(0, std::ssize(measured_torch) - 1));
  drawing.job.stack.torch = measured_torch.at(index);
  if (host.package && !host.package->measured.empty())
    drawing.job.stack.host = host.package->measured.at(index);
}

}  // namespace

AnyJob::AnyJob(PolicyKind policy) : policy_(policy) {
  for (const RegisteredHost& host : all_hosts())
    hosts_.insert(hosts_.end(), static_cast<std::size_t>(host.search.share), &host);
}

void AnyJob::draw(Generator generator, Scenario& scenario) const {
  const RegisteredHost& host = *generator.pick(hosts_);
  scenario = host.blank;
  scenario.profiler.policy = policy_;
  Drawing drawing(generator, scenario);
  if (drawing.feature(2)) draw_stack(host, drawing);
  host.search.draw_profiler(drawing);
  draw_keys(host.keys.rows, drawing);
  // A script has its faults among its calls.
  if (!runs_script(scenario) && drawing.one_in(3)) draw_keys(shared_keys::faults(), drawing);
}

Scenario AnyJob::shrink(Generator generator, const Test& still_fails) const {
  Scenario scenario;
  draw(generator, scenario);
  return shrink_scenario(scenario, still_fails);
}

}  // namespace profsim
