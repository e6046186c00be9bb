// Random sequences of calls on the public Profiler, held against a model. The traces are read from their
// files.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include "model.hpp"
#include "profsim/profiler.hpp"
#include "recorder/collector.hpp"
#include "recorder/simulated_gpu.hpp"
#include "trace_reading/written_trace.hpp"

namespace stateful {
namespace {

using profsim::Profiler;

/// `inRange` leaves out its upper end, and scales with the size unless that is fixed.
std::int64_t any_number(std::int64_t least, std::int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

struct Job {
  explicit Job(const profsim::ScheduleOptions& schedule)
      : profiler(backend, {.schedule = schedule, .folder = folder.path(), .on_problem = [](const auto&) {}}) {
  }

  trace_reading::TraceScratch folder;
  profsim::recorder::SimulatedGpu gpu;
  const profsim::Backend backend{[this](std::size_t) { return gpu.collector(); }};
  Profiler profiler;
  std::vector<Profiler::Range> ranges;
};

/// One call of the public interface, drawn as it is made.
struct AnyCall final : rc::state::Command<Model, Job> {
  enum Kind : std::uint8_t { batch, kernel, step, set_phase, set_step, open_range, close_range, stop };

  void apply(Model& model) const override {
    if (kind == batch || kind == kernel) model.launch();
    if (model.stopped) return;
    if ((kind == batch || kind == step) && model.phase != Phase::sanity) {
      if (model.steps_left() == 1) model.end_window();
      ++model.step();
    } else if (kind == set_phase && phase != model.phase) {
      model.end_window();
      model.phase = phase;
    } else if (kind == set_step && phase != Phase::sanity) {
      if (phase == model.phase && number != model.step()) model.end_window();
      model.steps.at(static_cast<std::size_t>(phase)) = number;
    } else if (kind == stop) {
      model.stopped = true;
    }
  }

  void run(const Model& before, Job& job) const override {
    if (kind == batch || kind == kernel) job.gpu.launch({.name = before.next_kernel(), .duration_ns = 3000});
    if (kind == batch || kind == step) job.profiler.step();
    if (kind == set_phase) job.profiler.set_phase(phase);
    if (kind == set_step) job.profiler.set_step(phase, number);
    if (kind == open_range) job.ranges.push_back(job.profiler.range("range"));
    if (kind == close_range && !job.ranges.empty()) job.ranges.pop_back();
    if (kind == stop) job.profiler.stop();

    Model after = nextState(before);
    if (!after.stopped) RC_ASSERT(job.profiler.step_number(after.phase) == after.step());
    if (kind == open_range) RC_ASSERT(static_cast<bool>(job.ranges.back()) == (after.steps_left() > 0));
  }

  void show(std::ostream& stream) const override {
    constexpr std::array names{"batch",    "kernel",     "step",        "set_phase",
                               "set_step", "open_range", "close_range", "stop"};
    stream << names.at(kind) << " " << name(phase) << " " << number;
  }

  Kind kind = *rc::gen::weightedElement<Kind>({{40, batch},
                                               {6, kernel},
                                               {6, step},
                                               {10, set_phase},
                                               {3, set_step},
                                               {5, open_range},
                                               {4, close_range},
                                               {1, stop}});
  Phase phase = static_cast<Phase>(any_number(0, 4));
  std::int64_t number = any_number(0, 9);
};

RC_GTEST_PROP(PublicProfiler, DeliversEachMarkedKernelOnceUnderAnyCalls, ()) {
  Model model{{any_number(0, 2), any_number(0, 2), any_number(1, 3), any_number(0, 3), any_number(0, 2)}};
  Job job(model.schedule);
  const auto calls = *rc::state::gen::commands(model, rc::state::gen::execOneOfWithArgs<AnyCall>());
  rc::state::runAll(calls, model, job);
  rc::state::applyAll(calls, model);
  job.profiler.stop();
  model.end_window();

  std::vector<Model::Kernels> written;
  for (const trace_reading::WrittenTrace& trace : job.folder.traces()) {
    // A range is work too, so a window with one is delivered even if it launched nothing.
    RC_ASSERT(!trace.kernels().empty() ||
              std::ranges::count(trace.events, "range", &trace_reading::Event::name) > 0);
    if (!trace.kernels().empty()) written.push_back(trace.kernels());
  }
  std::ranges::sort(written);
  std::ranges::sort(model.traces);
  RC_ASSERT(written == model.traces);
}

}  // namespace
}  // namespace stateful
