#include "search/fuzz/any_job.hpp"

#include <algorithm>

#include "scenario/host_keys.hpp"
#include "search/fuzz/other_hosts.hpp"
#include "search/fuzz/shrink.hpp"

namespace profsim {
namespace {

constexpr std::array schedule_actions{Action::none, Action::warmup, Action::record, Action::record_and_save};
constexpr std::array reading_calls{Call::key_averages, Call::export_chrome_trace};

/// Fills in one scenario.
class Drawing {
 public:
  Drawing(Generator& generator, Scenario& scenario)
      : generator_(generator),
        scenario_(scenario),
        rarity_(generator.pick(std::array{3, 6, 6, 16})),
        size_(generator.pick(std::array{1, 2, 2, 3, 3, 4, 6, 12})) {}

  /// Whether an optional feature is on. How rare they are differs from case to case.
  bool feature(std::int64_t rarer = 1) { return generator_.one_in(rarity_ * rarer); }

  void profiler() {
    ProfilerSpec& profiler = scenario_.profiler;
    schedule(profiler.schedule);
    if (scenario_.host != Host::lightning) profiler.handler = Handler::tensorboard;
    if (feature()) profiler.handler = generator_.pick(all_of<Handler>);
    if (feature(2)) profiler.acc_events = true;
    if (feature(32)) profiler.extra_arguments.push_back({generator_.one_in(2) ? "record_shapes" : "active"});
  }

  void loop() {
    LoopSpec& loop = scenario_.loop;
    loop.steps = number(0, feature(8) ? 60 : 6);
    if (feature()) loop.step_call = generator_.pick(all_of<StepCall>);
    if (feature()) loop.step_every = generator_.between(2, 4);
    if (feature()) loop.resume_step = number(1, 5);
    while (loop.then.size() < 3 && feature()) loop.then.push_back(generator_.pick(reading_calls));
    faults(*loop.steps, false);
  }

  void accelerate() {
    loop();
    if (feature()) scenario_.accelerate.blocks = generator_.between(2, 3);
    if (feature()) scenario_.accelerate.output_trace_dir = "traces";
  }

  void host_with_own_keys() {
    draw_host_with_own_keys(generator_, size_, scenario_);
    faults(4 * size_, false);
  }

  /// Rounds of start, batch, step and stop, in which calls go missing, come twice, or come out of place.
  void script() {
    Script& calls = scenario_.script;
    const bool slips = generator_.one_in(2);
    const bool strays = feature();
    const bool phases = feature() || (scenario_.profiler.policy == PolicyKind::safe && generator_.one_in(2));
    const bool faulty = feature();
    const auto add = [&](Call call) {
      if (strays && generator_.one_in(6))
        calls.push_back(call_between(Call::start, Call::export_chrome_trace));
      if (phases && generator_.one_in(5))
        calls.push_back(call_between(Call::phase_train, Call::phase_predict));
      if (faulty && generator_.one_in(8)) calls.push_back(call_between(Call::raise, Call::device_gives_up));
      const std::int64_t count = slips && generator_.one_in(6) ? 2 * generator_.between(0, 1) : 1;
      calls.insert(calls.end(), static_cast<std::size_t>(count), call);
    };
    for (std::int64_t rounds = generator_.mostly_low(1, 3); rounds > 0; --rounds) {
      add(Call::start);
      for (std::int64_t steps = number(0, 2); steps > 0; --steps) {
        add(Call::batch);
        add(Call::step);
      }
      add(Call::stop);
      if (feature()) add(generator_.pick(reading_calls));
    }
  }

  void lightning() {
    scenario_.data[Phase::train].kind = Loaders::Kind::known;
    scenario_.data[Phase::train].batch_counts.push_back(number(1, feature(16) ? 40 : 4));
    if (feature(2)) scenario_.train_unsized = true;
    if (feature()) {
      scenario_.calls.resize(static_cast<std::size_t>(generator_.between(1, 3)));
      for (TrainerCall& call : scenario_.calls) call = generator_.pick(all_of<TrainerCall>);
    }
    const auto calls = [this](TrainerCall call) { return std::ranges::count(scenario_.calls, call) > 0; };
    if (calls(TrainerCall::validate) || !generator_.one_in(3)) loaders(Phase::val);
    if (calls(TrainerCall::test)) loaders(Phase::test);
    if (calls(TrainerCall::predict)) loaders(Phase::predict);
    trainer(scenario_.trainer);
    if (feature()) {
      scenario_.resume_epoch = generator_.between(1, *scenario_.trainer.max_epochs);
    } else if (feature(2)) {
      scenario_.resume_step = number(1, 2);
    }
    faults(4 * size_, true);
  }

 private:
  std::int64_t number(std::int64_t least, std::int64_t times_size = 1) {
    return generator_.between(least, least + size_ * times_size);
  }

  Call call_between(Call first, Call last) {
    return static_cast<Call>(generator_.between(static_cast<int>(first), static_cast<int>(last)));
  }

  void schedule(ScheduleSpec& spec) {
    const std::int64_t kind = generator_.between(0, 15);
    if (kind < 2) return;
    if (kind == 2) {
      spec.kind = ScheduleSpec::Kind::none;
    } else if (kind < 6) {
      spec.kind = ScheduleSpec::Kind::actions;
      spec.actions.resize(static_cast<std::size_t>(generator_.between(1, 7)));
      for (Action& action : spec.actions) action = generator_.pick(schedule_actions);
    } else {
      spec.kind = ScheduleSpec::Kind::numbers;
      spec.wait = generator_.between(0, size_);
      spec.warmup = generator_.mostly_low(0, size_);
      spec.active = feature(32) ? 0 : number(1);
      if (generator_.one_in(2)) spec.repeat = generator_.between(0, 3);
      if (feature()) spec.skip_first = number(0);
      if (feature(2)) spec.skip_first_wait = 1;
    }
  }

  void loaders(Phase phase) {
    Loaders& loaders = scenario_.data[phase];
    loaders.kind = Loaders::Kind::known;
    loaders.batch_counts.resize(feature(2) ? 2 : 1);
    for (std::int64_t& count : loaders.batch_counts) count = number(1, 2);
  }

  BatchLimit limit(std::int64_t least) {
    return generator_.one_in(3) ? BatchLimit(generator_.pick(std::array{0.25, 0.5, 1.0}))
                                : BatchLimit(number(least));
  }

  void trainer(TrainerSpec& spec) {
    spec.max_epochs = generator_.mostly_low(1, 3);
    if (feature()) spec.max_steps = number(1, 4);
    if (feature()) spec.num_sanity_val_steps = generator_.between(-1, 3);
    for (const Phase phase : data_phases) {
      if (feature(3)) spec.limit_batches[phase] = limit(0);
    }
    if (feature()) spec.val_check_interval = limit(1);
    if (feature(2)) spec.check_val_every_n_epoch = generator_.one_in(3) ? std::nullopt : std::optional(2);
    if (feature(2)) spec.accumulate_grad_batches = generator_.between(2, 4);
    if (feature(8)) spec.fast_dev_run = number(1);
  }

  void faults(std::int64_t batch_count, bool any_phase) {
    const auto batch = [&] {
      const Phase phase = any_phase && generator_.one_in(2) ? generator_.pick(all_phases) : Phase::train;
      return BatchId{phase, generator_.mostly_low(0, batch_count)};
    };
    if (feature()) scenario_.faults.stop_at = batch();
    if (!generator_.one_in(3)) return;
    for (const Fault fault : all_of<Fault>) {
      if (feature()) scenario_.faults.at[fault] = batch();
    }
  }

  Generator& generator_;
  Scenario& scenario_;
  std::int64_t rarity_;
  std::int64_t size_;
};

}  // namespace

void AnyJob::draw(Generator generator, Scenario& scenario) const {
  scenario = blank_;
  scenario.profiler.policy = policy_;
  scenario.host =
      generator.one_in(4)
          ? generator.pick(all_of<Host>)
          : generator.pick(std::array{Host::loop, Host::script, Host::lightning, Host::lightning});
  Drawing drawing(generator, scenario);
  if (drawing.feature(2)) scenario.stack = generator.pick(stacks_);
  if (has_schedule_keys(scenario.host)) return drawing.host_with_own_keys();
  drawing.profiler();
  if (scenario.host == Host::accelerate) drawing.accelerate();
  if (scenario.host == Host::loop) drawing.loop();
  if (scenario.host == Host::script) drawing.script();
  if (scenario.host == Host::lightning) drawing.lightning();
}

Scenario AnyJob::shrink(Generator generator, const Test& still_fails) const {
  Scenario scenario;
  draw(generator, scenario);
  return shrink_scenario(scenario, still_fails);
}

}  // namespace profsim
