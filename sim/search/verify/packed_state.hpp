#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "search/properties/checker_state.hpp"
#include "world/world.hpp"

namespace profsim {

/// One point in a search: the world, and what the checker remembers of how it got there.
struct SearchState {
  WorldState world;
  CheckerState checker_state;

  bool operator==(const SearchState&) const = default;
};

/// Every bit of a reduced state that a script can change. It is no hash: `unpack` gives the state back, and
/// the search checks that it does for each new state that it packs.
using PackedState = std::array<std::uint64_t, 3>;

/// Where the first word says which faults are armed, in the order of their calls.
inline constexpr std::uint64_t armed_fault_mask = 31;

namespace packing {

// All of this is inlined, so that each field's place is a constant.
inline constexpr int count_bits = 8;

template <class Field, class... Value>
[[gnu::always_inline]] inline void each(Field& field, int bit_count, Value&... value) {
  (field(value, bit_count), ...);
}

/// Sanity batches have no count and no window.
template <class Field, class Values>
[[gnu::always_inline]] inline void each_phase(Field& field, int bit_count, Values& values) {
  each(field, bit_count, values[Phase::train], values[Phase::val], values[Phase::test],
       values[Phase::predict]);
}

/// Calls `field(value, bit_count)` for each part, in one order for both directions. A count may be negative.
template <PolicyKind Policy, class State, class Field>
[[gnu::always_inline]] inline void visit(State& state, Field& field) {
  auto& world = state.world;
  auto& checker_state = state.checker_state;

  auto& armed = world.device.armed;
  each(field, 1, armed[Fault::fail_handler], armed[Fault::fail_prepare], armed[Fault::fail_start],
       armed[Fault::fail_stop], armed[Fault::device_gives_up]);
  each_phase(field, count_bits, checker_state.step);
  field(world.phase, 3);
  field(checker_state.phase, 3);
  field(checker_state.held.phase, 3);
  field(checker_state.recorder, 2);
  each(field, 1, world.device.recording, checker_state.running, checker_state.device_failed,
       checker_state.held.has_batch, checker_state.held.owed, checker_state.held.past_repeat);
  field(world.device.last_busy_step, count_bits + 1);
  field.next_word();
  if constexpr (Policy == PolicyKind::safe) {
    auto& safe = world.safe;
    each_phase(field, count_bits, safe.step);
    each_phase(field, 1, safe.window_begun);
    each_phase(field, 2, checker_state.progress);
    field(safe.phase, 3);
    field(safe.window.phase, 3);
    field(safe.action, 3);
    field(safe.recorder, 2);
    each(field, 1, safe.running, safe.device_failed, safe.window.partial, checker_state.handler_will_fail,
         checker_state.held.reached_save, checker_state.held.window_over);
    field.next_word();
    field(safe.window.cycle, count_bits);
    field(safe.window.first_step, count_bits);
    field(safe.window.step_count, count_bits);
    field(world.device.step, count_bits);
    field(checker_state.held.first_step, count_bits);
    field(checker_state.held.last_step, count_bits);
    field(checker_state.held.began, 2);
  } else {
    auto& torch = world.torch;
    field(torch.step, count_bits);
    field(torch.action, 3);
    field(torch.scheduled, 3);
    field(torch.recorder, 2);
    each(field, 1, torch.prepared_once, torch.has_results, torch.results_saved, checker_state.unprepared,
         checker_state.fixed_path_holds_batch);
    field(checker_state.upset, 5);
    field(checker_state.activity, 2);
    field(checker_state.held.dropped_by, 5);
    field.next_word();
  }
  field(checker_state.held.unmarked, 6);
  field(checker_state.held.mixed, 6);
}

struct Writer {
  template <class Value>
  [[gnu::always_inline]] void operator()(const Value& value, int bit_count) {
    auto bits = static_cast<std::uint64_t>(value);
    if constexpr (std::is_signed_v<Value>) {
      bits += std::uint64_t{1} << (bit_count - 1);
      excess |= bits >> bit_count;
    }
    words[word] |= bits << used;
    used += bit_count;
  }
  template <class Value>
  [[gnu::always_inline]] void operator()(const std::optional<Value>& value, int bit_count) {
    (*this)(value.has_value(), 1);
    (*this)(value.value_or(Value{}), bit_count - 1);
  }
  void next_word() {
    ++word;
    used = 0;
  }

  PackedState words{};
  std::size_t word = 0;
  int used = 0;
  std::uint64_t excess = 0;
};

struct Reader {
  template <class Value>
  [[gnu::always_inline]] void operator()(Value& value, int bit_count) {
    std::uint64_t bits = words[word] >> used & ((std::uint64_t{1} << bit_count) - 1);
    if constexpr (std::is_signed_v<Value>) bits -= std::uint64_t{1} << (bit_count - 1);
    value = static_cast<Value>(bits);
    used += bit_count;
  }
  template <class Value>
  [[gnu::always_inline]] void operator()(std::optional<Value>& value, int bit_count) {
    bool present = false;
    Value held{};
    (*this)(present, 1);
    (*this)(held, bit_count - 1);
    value = present ? std::optional(held) : std::nullopt;
  }
  void next_word() {
    ++word;
    used = 0;
  }

  const PackedState& words;
  std::size_t word = 0;
  int used = 0;
};

}  // namespace packing

/// False if a counter is too large to keep.
template <PolicyKind Policy>
[[gnu::always_inline]] inline bool pack(const SearchState& state, PackedState& packed) {
  packing::Writer writer;
  packing::visit<Policy>(state, writer);
  packed = writer.words;
  return writer.excess == 0;
}

/// Leaves alone the parts of `state` that no script changes.
template <PolicyKind Policy>
void unpack(const PackedState& packed, SearchState& state) {
  packing::Reader reader{packed};
  packing::visit<Policy>(state, reader);
}

}  // namespace profsim
