#include "search/fuzz/shrink.hpp"

#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Operations.h>
#include <rapidcheck/shrink/Shrink.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include <utility>

#include "scenario/host_keys.hpp"
#include "search/counterexamples/weight.hpp"

namespace profsim {
namespace {

template <class Value, class Neighbours, class Test>
Value local_minimum(const Value& value, Neighbours neighbours, const Test& still_fails) {
  const auto shrinks = [neighbours](const Value& from) { return rc::seq::fromContainer(neighbours(from)); };
  return rc::shrinkable::findLocalMin(rc::shrinkable::shrinkRecur(value, shrinks), still_fails).first;
}

std::vector<Numbers> lower_numbers(const Numbers& numbers, const Numbers& least) {
  std::vector<Numbers> lower;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (numbers[index] <= least[index]) continue;
    rc::seq::forEach(rc::shrink::towards(numbers[index], least[index]),
                     [&](std::int64_t number) { lower.emplace_back(numbers)[index] = number; });
  }
  // A window and the batch that cuts it often have to move together.
  for (std::size_t first = 0; first < numbers.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      if (numbers[first] <= least[first] || numbers[second] <= least[second]) continue;
      Numbers& both = lower.emplace_back(numbers);
      --both[first];
      --both[second];
    }
  }
  return lower;
}

/// Calls `visit(number, least)` for each number that the scenario holds.
template <class Visit>
void visit_numbers(Scenario& scenario, Visit visit) {
  const auto if_given = [&](std::optional<std::int64_t>& number, std::int64_t least) {
    if (number) visit(*number, least);
  };
  const auto if_count = [&](std::optional<BatchLimit>& limit) {
    if (limit && std::holds_alternative<std::int64_t>(*limit)) visit(std::get<std::int64_t>(*limit), 1);
  };
  ScheduleSpec& schedule = scenario.profiler.schedule;
  visit(schedule.wait, 0);
  visit(schedule.warmup, 0);
  visit(schedule.active, 1);
  if_given(schedule.repeat, 1);
  if_given(schedule.skip_first, 1);
  if_given(scenario.loop.steps, 0);
  visit(scenario.loop.step_every, 1);
  visit(scenario.loop.resume_step, 0);
  TrainerSpec& trainer = scenario.trainer;
  if_given(trainer.max_epochs, 1);
  visit(trainer.max_steps, 1);
  visit(trainer.num_sanity_val_steps, 0);
  visit(trainer.accumulate_grad_batches, 1);
  visit(trainer.fast_dev_run, 1);
  if_count(trainer.val_check_interval);
  for (auto& limit : trainer.limit_batches.values) if_count(limit);
  if_given(scenario.resume_epoch, 1);
  visit(scenario.resume_step, 0);
  visit(scenario.accelerate.blocks, 1);
  if (scenario.host == Host::torchtitan) visit(scenario.torchtitan.steps, 0);
  if_given(scenario.torchtune.epochs, 1);
  visit(scenario.torchtune.gradient_accumulation_steps, 1);
  if_given(scenario.megatron.train_iters, 0);
  for (Loaders& loaders : scenario.data.values) {
    for (std::int64_t& count : loaders.batch_counts) visit(count, 1);
  }
  for (auto& batch : scenario.faults.at.values) {
    if (batch) visit(batch->index, 0);
  }
  if (scenario.faults.stop_at) visit(scenario.faults.stop_at->index, 0);
}

/// The scenarios that are one change away from another and weigh less, the boldest changes first.
class Simplifications {
 public:
  explicit Simplifications(const Scenario& scenario) : scenario_(scenario), weight_(weight_of(scenario)) {
    drop_options();
    shorten(
        [](Scenario & each) -> auto& { return each.script; }, 0);
    shorten(
        [](Scenario & each) -> auto& { return each.loop.then; }, 0);
    shorten(
        [](Scenario & each) -> auto& { return each.calls; }, 1);
    shorten(
        [](Scenario & each) -> auto& { return each.profiler.schedule.actions; }, 1);
    for (const Phase phase : data_phases) {
      shorten(
          [phase](Scenario & each) -> auto& { return each.data[phase].batch_counts; }, 1);
    }
    lower_each_action();
    lower_each_number();
  }

  std::vector<Scenario> list;

 private:
  void offer(const std::function<void(Scenario&)>& change) {
    change(list.emplace_back(scenario_));
    if (weight_of(list.back()) >= weight_ || !host_can_express(list.back())) list.pop_back();
  }

  template <class Section, class... Value>
  void reset(Section Scenario::*section, Value Section::*... keys) {
    (offer([&](Scenario& each) { each.*section.*keys = Section{}.*keys; }), ...);
  }

  void drop_options() {
    offer([](Scenario& each) { each.stack = Stack::newest(); });
    reset(&Scenario::faults, &Faults::at, &Faults::stop_at);
    reset(&Scenario::profiler, &ProfilerSpec::schedule, &ProfilerSpec::handler, &ProfilerSpec::acc_events,
          &ProfilerSpec::extra_arguments);
    reset(&Scenario::loop, &LoopSpec::step_call);
    reset(&Scenario::accelerate, &AccelerateSpec::output_trace_dir);
    reset(&Scenario::torchtune, &TorchtuneSpec::max_steps_per_epoch);
    reset(&Scenario::megatron, &MegatronSpec::exit_interval);
    reset(&Scenario::trainer, &TrainerSpec::max_steps, &TrainerSpec::num_sanity_val_steps,
          &TrainerSpec::val_check_interval, &TrainerSpec::check_val_every_n_epoch,
          &TrainerSpec::fast_dev_run);
    for (const auto key :
         {&ScheduleSpec::repeat, &ScheduleSpec::skip_first, &ScheduleSpec::skip_first_wait}) {
      offer([key](Scenario& each) { (each.profiler.schedule.*key).reset(); });
    }
    for (const Fault fault : all_of<Fault>) offer([fault](Scenario& each) { each.faults.at[fault].reset(); });
    for (const Phase phase : data_phases) {
      offer([phase](Scenario& each) { each.trainer.limit_batches[phase].reset(); });
      offer([phase](Scenario& each) { each.data[phase] = {}; });
    }
    // A shorter loader may do what a limit on the steps did.
    offer([](Scenario& each) {
      if (each.trainer.max_steps > 0)
        each.data[Phase::train] = Loaders::of(std::exchange(each.trainer.max_steps, -1));
    });
    offer([](Scenario& each) { each.resume_epoch.reset(); });
    offer([](Scenario& each) { each.train_unsized = false; });
    offer([](Scenario& each) { each.calls = {TrainerCall::fit}; });
  }

  template <class Find>
  void shorten(Find find, std::size_t least_length) {
    Scenario copy = scenario_;
    rc::seq::forEach(rc::shrink::removeChunks(find(copy)), [&](const auto& items) {
      if (items.size() >= least_length) offer([&](Scenario& each) { find(each) = items; });
    });
  }

  void lower_each_action() {
    const std::vector<Action>& actions = scenario_.profiler.schedule.actions;
    for (std::size_t index = 0; index < actions.size(); ++index) {
      for (const Action action : {Action::none, Action::warmup, Action::record}) {
        offer([&](Scenario& each) { each.profiler.schedule.actions[index] = action; });
      }
    }
  }

  void lower_each_number() {
    Scenario copy = scenario_;
    Numbers numbers;
    Numbers least;
    visit_numbers(copy, [&](std::int64_t number, std::int64_t bound) {
      numbers.push_back(number);
      least.push_back(bound);
    });
    for (const Numbers& lower : lower_numbers(numbers, least)) {
      offer([&lower](Scenario& each) {
        auto next = lower.begin();
        visit_numbers(each, [&next](std::int64_t& number, std::int64_t /*least*/) { number = *next++; });
      });
    }
  }

  const Scenario& scenario_;
  std::int64_t weight_;
};

}  // namespace

Scenario shrink_scenario(const Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails) {
  return local_minimum(
      scenario, [](const Scenario& from) { return Simplifications(from).list; }, still_fails);
}

Numbers shrink_numbers(const Numbers& numbers, const Numbers& least,
                       const std::function<bool(const Numbers&)>& still_fails) {
  return local_minimum(
      numbers, [&least](const Numbers& from) { return lower_numbers(from, least); }, still_fails);
}

}  // namespace profsim
