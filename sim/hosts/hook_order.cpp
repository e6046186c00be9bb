#include "hosts/hook_order.hpp"

#include <algorithm>
#include <iterator>

namespace profsim {
namespace {

// Most orders are short, so reserving this spares them the growth from one entry.
constexpr std::size_t usual_size = 8;

std::int64_t call_count(const HookOrder& order, std::string_view hook) {
  std::int64_t count = 0;
  for (const HookEntry& entry : order)
    count += entry.name == hook ? 1 : entry.count * call_count(entry.calls, hook);
  return count;
}

void append_calls(Script& script, const HookOrder& order, const HookCalls& add_calls) {
  for (const HookEntry& entry : order) {
    if (!entry.name.empty()) {
      add_calls(entry.name, script);
      continue;
    }
    const bool evaluates =
        std::ranges::count(entry.calls, std::string_view("batch:val"), &HookEntry::name) > 0;
    if (evaluates) script.emplace_back(Call::phase_val);
    if (entry.count > 1) {
      script.emplace_back(script::Repeat{entry.count, script_for(entry.calls, add_calls)});
    } else {
      append_calls(script, entry.calls, add_calls);
    }
    if (evaluates) script.emplace_back(Call::phase_train);
  }
}

void list_same_hooks(const HookOrder& order, StateList& list) {
  list.same(std::ssize(order));
  for (const HookEntry& entry : order) {
    list.same(entry.name);
    list.same(entry.count);
    list_same_hooks(entry.calls, list);
  }
}

}  // namespace

void append_hooks(HookOrder& order, std::initializer_list<std::string_view> names) {
  order.reserve(usual_size);
  for (const std::string_view name : names) order.push_back({name});
}

void append_rounds(HookOrder& order, std::int64_t count, HookOrder calls) {
  if (count <= 0 || calls.empty()) return;
  if (!order.empty() && order.back().calls == calls) {
    order.back().count += count;
  } else {
    order.push_back({"", count, std::move(calls)});
  }
}

HookOrder take_through(HookOrder& order, std::string_view hook, std::int64_t count) {
  HookOrder taken;
  taken.reserve(usual_size);
  while (count > 0 && !order.empty()) {
    HookEntry entry = std::move(order.front());
    order.erase(order.begin());
    const std::int64_t per_round = call_count(entry.calls, hook);
    const std::int64_t held = entry.name == hook ? 1 : entry.count * per_round;
    if (per_round == 0 || held < count) {
      count -= held;
      taken.push_back(std::move(entry));
      continue;
    }
    // The last call falls in one of this repeat's rounds, which is unrolled.
    const std::int64_t whole_rounds = (count - 1) / per_round;
    count -= whole_rounds * per_round;
    if (whole_rounds > 0) append_rounds(taken, whole_rounds, entry.calls);
    entry.count -= whole_rounds + 1;
    if (entry.count > 0) order.insert(order.begin(), entry);
    order.insert(order.begin(), std::make_move_iterator(entry.calls.begin()),
                 std::make_move_iterator(entry.calls.end()));
  }
  return taken;
}

Script script_for(const HookOrder& order, const HookCalls& add_calls) {
  Script script;
  script.reserve(order.size());
  append_calls(script, order, add_calls);
  return script;
}

void list_hooks(HookOrder& order, StateList& list) {
  list.same(std::ssize(order));
  for (HookEntry& entry : order) {
    list.same(entry.name);
    list.count_down(entry.count);
    list_same_hooks(entry.calls, list);
  }
}

Node hook_order_node(const HookOrder& order) {
  Node list = Node::list();
  for (const HookEntry& entry : order) {
    if (!entry.name.empty()) {
      list.push_back(Node::string(entry.name));
    } else if (entry.count == 1) {
      for (Node& item : hook_order_node(entry.calls).items) list.push_back(std::move(item));
    } else {
      Node& repeat = list.items.emplace_back(Node::map());
      repeat.set("repeat", Node::number(entry.count));
      repeat.set("calls", hook_order_node(entry.calls));
    }
  }
  return list;
}

}  // namespace profsim
