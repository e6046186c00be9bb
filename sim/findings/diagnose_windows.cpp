// What a window holds besides ordinary training steps.
#include <fmt/core.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "hosts/lightning_plan.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

bool is_all_training(const Trace& trace) {
  return trace.batches.holds(Phase::train) && !trace.batches.mixes_phases() && trace.first_place &&
         trace.last_place;
}

/// Whether the batch before the trace's first ended with an optimizer update.
bool follows_update(const Trace& trace) {
  return trace.first_place->batch_index % trace.first_place->batches_per_update == 0 &&
         trace.batches.spans.front().first_index > 0;
}

/// The step, counted from 1, whose validation or checkpoint falls in the trace, or 0.
std::int64_t step_with_extra_work(const Scenario& scenario, const Trace& trace, Code code,
                                  std::int64_t interval) {
  std::int64_t first = trace.first_place->optimizer_step + 1;
  std::int64_t last = trace.last_place->optimizer_step + 1;
  if (scenario.host == Host::torchtune) {
    // It validates after step(), so the work falls in the next step of the schedule.
    first -= follows_update(trace) ? 1 : 0;
    --last;
  }
  if (scenario.host == Host::torchtitan) {
    // Whatever the intervals, it validates after the first step and saves after the last.
    const std::int64_t always = code == Code::validation_in_window ? 1 : scenario.torchtitan.steps;
    if (first <= always && always <= last) return always;
  }
  const std::int64_t step = last / interval * interval;
  return step >= first ? step : 0;
}

void diagnose_extra_work(Diagnosis& diagnosis, Code code, std::int64_t interval, std::string_view work,
                         std::string key) {
  if (interval == 0 || !has_schedule_keys(diagnosis.scenario.host)) return;
  for (const Trace& trace : diagnosis.result.traces) {
    const std::int64_t step =
        is_all_training(trace) ? step_with_extra_work(diagnosis.scenario, trace, code, interval) : 0;
    if (step == 0) continue;
    return diagnosis.add(code, Level::warning,
                         fmt::format("the {} after step {} runs inside the window of {}, so that trace's "
                                     "times are not those of an ordinary step",
                                     work, step, trace.batches.text()),
                         std::move(key));
  }
}

/// Lightning updates at the end of an epoch, however few batches have accumulated.
bool ends_lightning_epoch(const Scenario& scenario, const Place& place) {
  if (scenario.host != Host::lightning) return false;
  const Behaviour behaviour = behaviour_of(scenario.stack);
  const auto trainer = std::get<TrainerPlan>(plan_trainer(scenario.trainer, behaviour));
  const auto epoch = plan_epoch(trainer, scenario.data[Phase::train], scenario.train_unsized, behaviour);
  return std::get<EpochPlan>(epoch).batch_count == place.batch_index + 1;
}

bool lacks_update(const Scenario& scenario, const Trace& trace) {
  const Place& last = *trace.last_place;
  if (last.batches_per_update <= 1 || last.optimizer_step > trace.first_place->optimizer_step) return false;
  // Lightning's own profiler steps before a batch's update, which so falls in the next step.
  const bool lags = uses_lightning_wrapper(scenario);
  if (lags && follows_update(trace)) return false;
  if (lags && !trace.cut_by_stop) return true;
  return last.after(1).optimizer_step == last.optimizer_step && !ends_lightning_epoch(scenario, last);
}

}  // namespace

void diagnose_windows(Diagnosis& diagnosis) {
  const Scenario& scenario = diagnosis.scenario;
  const std::vector<Trace>& traces = diagnosis.result.traces;
  diagnose_extra_work(diagnosis, Code::validation_in_window, scenario.validate_every, "validation",
                      "profiler.schedule");
  if (scenario.host != Host::torchtune) {
    diagnose_extra_work(diagnosis, Code::checkpoint_in_window, scenario.checkpoint_every, "checkpoint",
                        "profiler.schedule");
  }
  if (diagnosis.has(Code::records_everything) || !schedule_options(scenario)) return;

  const auto crossing = std::ranges::find_if(traces, [](const Trace& trace) {
    return is_all_training(trace) && trace.first_place->epoch != trace.last_place->epoch;
  });
  if (crossing != traces.end()) {
    diagnosis.add(Code::epoch_in_window, Level::warning,
                  fmt::format("epoch {} ends inside the window of {}, so that trace also holds the "
                              "end-of-epoch work and the loader's restart",
                              crossing->first_place->epoch, crossing->batches.text()),
                  "profiler.schedule");
  }
  const auto idle = std::ranges::find_if(traces, [&scenario](const Trace& trace) {
    return is_all_training(trace) && lacks_update(scenario, trace);
  });
  if (idle != traces.end()) {
    diagnosis.add(Code::no_optimizer_update, Level::warning,
                  fmt::format("no optimizer update falls in the window of {}: the profiler steps for each "
                              "batch, and gradients accumulate over {}",
                              idle->batches.text(), grouped(idle->last_place->batches_per_update)),
                  "profiler.schedule.active");
  }
}

}  // namespace profsim
