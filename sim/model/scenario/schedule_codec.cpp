#include <fmt/format.h>

#include "scenario/codec.hpp"
#include "scenario/fields.hpp"

namespace profsim {
namespace {

using Kind = ScheduleSpec::Kind;

constexpr std::array scheduled_actions{Action::none, Action::warmup, Action::record, Action::record_and_save};
constexpr std::array optional_numbers{&ScheduleSpec::repeat, &ScheduleSpec::skip_first,
                                      &ScheduleSpec::skip_first_wait};

ScheduleSpec read_numbers(const Node& node) {
  ScheduleSpec spec{Kind::numbers, as_integer(required(node, "wait")), as_integer(required(node, "warmup")),
                    as_integer(required(node, "active"))};
  read_key(node, "repeat", spec.repeat, as_any_integer);
  read_key(node, "skip_first", spec.skip_first, as_any_integer);
  read_key(node, "skip_first_wait", spec.skip_first_wait, as_integer_or_flag);
  return spec;
}

Action as_scheduled_action(const Node& node) {
  const Action action = as_action(node);
  if (action == Action::device_stopped) reject(node, "an action that a schedule may return");
  return action;
}

ScheduleSpec read_stretches(const Node& node) {
  ScheduleSpec spec{Kind::actions};
  std::int64_t total = 0;
  for (const Node& item : as_items(node)) {
    if (!item.is_list() || item.items.size() != 2) reject(item, "an action and a count, such as [WARMUP, 2]");
    const std::vector<Node> pair = as_items(item);
    spec.actions.push_back(as_scheduled_action(pair.front()));
    total += spec.action_counts.emplace_back(as_positive(pair.back()));
    if (total > limits::number) reject(node, "within the limit of 10^15 steps");
  }
  if (spec.actions.empty()) reject(node, "a list of at least one stretch");
  return spec;
}

Node stretches_node(const ScheduleSpec& spec) {
  Node stretches = Node::list();
  for (std::size_t index = 0; index < spec.actions.size(); ++index) {
    stretches.push_back({.kind = Node::Kind::list,
                         .items = {name_node(spec.actions[index]), Node::number(spec.action_counts[index])}});
  }
  return stretches;
}

}  // namespace

ScheduleSpec Codec<ScheduleSpec>::read(const Node& node, std::int64_t /*least*/) {
  if (node.is_null()) return {Kind::none};
  if (node.is_scalar()) return {static_cast<Kind>(as_choice(node, words("default", "none")))};
  require_keys(node, {"wait", "warmup", "active", "repeat", "skip_first", "skip_first_wait", "actions",
                      "stretches", "not_callable"});
  const Node* sole = nullptr;
  for (const std::string_view key : {"not_callable", "stretches", "actions"}) {
    if (const Node* form = given(node, key)) sole = form;
  }
  if (sole == nullptr) return read_numbers(node);
  ScheduleSpec spec;
  if (sole->key == "not_callable" && given(node, "active") != nullptr) {
    spec = read_numbers(node);
    spec.kind = Kind::not_callable;
    spec.form = as<NotCallable>(*sole);
    return spec;
  }
  for (const Node& other : node.items) {
    if (&other == sole || other.is_null()) continue;
    throw BadInput(other.key_position, fmt::format("'{}' cannot stand beside '{}'", other.key, sole->key));
  }
  if (sole->key == "not_callable") return {.kind = Kind::not_callable, .form = as<NotCallable>(*sole)};
  if (sole->key == "stretches") return read_stretches(*sole);
  spec.kind = Kind::actions;
  for (const Node& item : as_items(*sole)) spec.actions.push_back(as_scheduled_action(item));
  if (spec.actions.empty()) reject(*sole, "a list of at least one action");
  return spec;
}

Node schedule_node(const ScheduleSpec& spec) {
  Node node = Node::map();
  switch (spec.kind) {
    case Kind::not_passed: return Node::string("default");
    case Kind::none: return Node::string("none");
    case Kind::actions:
      if (spec.action_counts.empty()) {
        node.set("actions", list_of(spec.actions, name_node<Action>));
      } else {
        node.set("stretches", stretches_node(spec));
      }
      break;
    case Kind::not_callable:
      node.set("not_callable", name_node(spec.form));
      if (spec == ScheduleSpec{.kind = spec.kind, .form = spec.form}) break;
      [[fallthrough]];
    case Kind::numbers:
      node.set("wait", Node::number(spec.wait));
      node.set("warmup", Node::number(spec.warmup));
      node.set("active", Node::number(spec.active));
      put(node, "repeat", spec.repeat, Node::number);
      put(node, "skip_first", spec.skip_first, Node::number);
      put(node, "skip_first_wait", spec.skip_first_wait, Node::number);
  }
  return node;
}

std::string Codec<ScheduleSpec>::schema(std::int64_t /*least*/) {
  return fmt::format(
      "{{anyOf: [{{enum: [default, none]}}, {{type: object, additionalProperties: false, properties: {{wait: "
      "{0}, "
      "warmup: {0}, active: {0}, repeat: {0}, skip_first: {0}, skip_first_wait: {{type: [integer, boolean, "
      "'null']}}, "
      "actions: {{type: array, items: {{enum: [NONE, WARMUP, RECORD, RECORD_AND_SAVE]}}}}, "
      "stretches: {{type: array, items: {{type: array}}}}, not_callable: {1}}}}}]}}",
      "{type: [integer, 'null']}", choice_schema(spellings_of<NotCallable>));
}

ScheduleSpec Codec<ScheduleSpec>::draw(Drawing& drawing, const Fuzz& /*fuzz*/) {
  const std::int64_t kind = drawing.between(0, 15);
  if (kind < 3) return {kind < 2 ? Kind::not_passed : Kind::none};
  ScheduleSpec spec{kind < 6 ? Kind::actions : Kind::numbers};
  if (spec.kind == Kind::actions) {
    spec.actions.resize(static_cast<std::size_t>(drawing.between(1, 7)));
    for (Action& action : spec.actions) action = drawing.pick(scheduled_actions);
    return spec;
  }
  spec.wait = drawing.number(0);
  spec.warmup = drawing.mostly_low(0, drawing.size());
  spec.active = drawing.feature(32) ? 0 : drawing.number(1);
  if (drawing.one_in(2)) spec.repeat = drawing.between(0, 3);
  if (drawing.feature()) spec.skip_first = drawing.number(0);
  if (drawing.feature(2)) spec.skip_first_wait = 1;
  return spec;
}

std::int64_t Codec<ScheduleSpec>::weight(const ScheduleSpec& value) {
  std::int64_t total = std::abs(value.wait) + std::abs(value.warmup) + std::abs(value.active);
  for (const auto number : optional_numbers)
    total += value.*number ? key_weight + std::abs(*(value.*number)) : 0;
  for (const Action action : value.actions) total += 2 * key_weight + static_cast<int>(action);
  return total;
}

std::vector<ScheduleSpec> Codec<ScheduleSpec>::simpler(const ScheduleSpec& value) {
  std::vector<ScheduleSpec> specs;
  for (const auto number : optional_numbers) (specs.emplace_back(value).*number).reset();
  if (!value.action_counts.empty()) return specs;
  for (auto& actions : shorter_lists(value.actions, 1))
    specs.emplace_back(value).actions = std::move(actions);
  for (std::size_t index = 0; index < value.actions.size(); ++index) {
    for (const Action action : {Action::none, Action::warmup, Action::record})
      specs.emplace_back(value).actions[index] = action;
  }
  return specs;
}

void Codec<ScheduleSpec>::list_numbers(ScheduleSpec& value, std::int64_t /*least*/,
                                       std::vector<NumberSlot>& slots) {
  slots.insert(slots.end(), {{&value.wait, 0}, {&value.warmup, 0}, {&value.active, 1}});
  if (value.repeat) slots.push_back({&*value.repeat, 1});
  if (value.skip_first) slots.push_back({&*value.skip_first, 1});
}

}  // namespace profsim
