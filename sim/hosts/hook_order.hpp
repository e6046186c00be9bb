#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "document/node.hpp"
#include "scenario/script.hpp"
#include "world/state_list.hpp"

// The order in which a trainer calls its callbacks' hooks and runs its batches.
namespace profsim {

struct HookEntry;
using HookOrder = std::vector<HookEntry>;

struct HookEntry {
  /// A hook; "batch:train" and the like; "update" or "epoch", where that count goes up; or empty for a
  /// repeat. It views a literal.
  std::string_view name;
  std::int64_t count = 0;
  HookOrder calls;

  bool operator==(const HookEntry& other) const {
    return name == other.name && count == other.count && calls == other.calls;
  }
};

/// Past this many entries, an order is too irregular to hand on.
inline constexpr std::size_t most_hook_entries = 2'000;

void append_hooks(HookOrder& order, std::initializer_list<std::string_view> names);

/// Adds `count` rounds of `calls`, to the repeat before them if that is the same.
void append_rounds(HookOrder& order, std::int64_t count, HookOrder calls);

/// Removes and returns the entries through the `count`th call of `hook`, or all if there are fewer. A
/// callback that acts at a certain step is thus the same throughout each part.
HookOrder take_through(HookOrder& order, std::string_view hook, std::int64_t count);

/// Adds the calls that are made in a hook, or in a batch, to the script.
using HookCalls = std::function<void(std::string_view hook, Script& script)>;

/// The calls of a callback that does the same in a hook each time.
Script script_for(const HookOrder& order, const HookCalls& add_calls);

/// For an order that is being used up.
void list_hooks(HookOrder& order, StateList& list);

Node hook_order_node(const HookOrder& order);

}  // namespace profsim
