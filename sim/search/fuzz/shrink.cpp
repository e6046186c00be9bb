#include "search/fuzz/shrink.hpp"

#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Operations.h>
#include <rapidcheck/shrink/Shrink.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include "hosts/registry.hpp"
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

std::vector<NumberSlot> numbers_in(Scenario& scenario) {
  std::vector<NumberSlot> slots;
  for (const Key& key : host_of(scenario).drawn_keys)
    key.field->list_numbers(scenario, key.options.fuzz.least, slots);
  return slots;
}

/// The scenarios that are one change away from another and weigh less, the boldest changes first.
std::vector<Scenario> simplifications(const Scenario& scenario) {
  const RegisteredHost& host = host_of(scenario);
  const std::int64_t weight = weight_of(scenario);
  std::vector<Scenario> simpler;
  const Field::Offer offer = [&](const std::function<void(Scenario&)>& change) {
    change(simpler.emplace_back(scenario));
    if (weight_of(simpler.back()) >= weight || !host_can_express(simpler.back())) simpler.pop_back();
  };
  offer([&host](Scenario& each) { each.stack = host.blank.stack; });
  offer([](Scenario& each) { each.faults.at = {}; });
  for (const Key& key : host.drawn_keys) {
    const Fuzz& fuzz = key.options.fuzz;
    if (fuzz.odds == Odds::always || key.field->is_default(scenario)) continue;
    offer([&key](Scenario& each) { key.field->reset(each); });
    if (fuzz.replace != nullptr) offer(fuzz.replace);
  }
  for (const Key& key : host.drawn_keys) key.field->simplify(scenario, offer);

  Scenario copy = scenario;
  Numbers numbers;
  Numbers least;
  for (const NumberSlot& slot : numbers_in(copy)) {
    numbers.push_back(*slot.number);
    least.push_back(slot.least);
  }
  for (const Numbers& lower : lower_numbers(numbers, least)) {
    offer([&lower](Scenario& each) {
      auto next = lower.begin();
      for (const NumberSlot& slot : numbers_in(each)) *slot.number = *next++;
    });
  }
  return simpler;
}

}  // namespace

Scenario shrink_scenario(const Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails) {
  return local_minimum(scenario, simplifications, still_fails);
}

Numbers shrink_numbers(const Numbers& numbers, const Numbers& least,
                       const std::function<bool(const Numbers&)>& still_fails) {
  return local_minimum(
      numbers, [&least](const Numbers& from) { return lower_numbers(from, least); }, still_fails);
}

}  // namespace profsim
