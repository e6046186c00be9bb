#pragma once

#include <vector>

#include "search/verify/packed_state.hpp"

namespace profsim {

/// A state in a StateSet: which faults are armed, and the number of all the rest, its core.
struct StateId {
  std::uint32_t core = 0;
  std::uint32_t faults = 0;
};

/// A hash only says where to look: two states are the same when all their bits are. States that differ only
/// in their armed faults are kept as one core, with a bit for each.
class StateSet {
 public:
  /// Numbers the state's core, in the order first met, without adding the state.
  StateId identify(PackedState state) {
    const auto faults = static_cast<std::uint32_t>(state[0] & armed_fault_mask);
    state[0] &= ~armed_fault_mask;
    if (4 * cores_.size() >= slots_.size()) grow();
    std::uint32_t& slot = find(state);
    if (slot == 0) {
      cores_.push_back(state);
      fault_bits_.push_back(0);
      slot = static_cast<std::uint32_t>(cores_.size());
    }
    return {slot - 1, faults};
  }

  /// Returns whether it was new.
  bool insert(StateId id) {
    const bool is_new = (fault_bits_[id.core] >> id.faults & 1U) == 0;
    fault_bits_[id.core] |= 1U << id.faults;
    return is_new;
  }

  PackedState operator[](StateId id) const {
    PackedState state = cores_[id.core];
    state[0] |= id.faults;
    return state;
  }
  [[nodiscard]] std::size_t core_count() const { return cores_.size(); }

 private:
  std::uint32_t& find(const PackedState& core) {
    std::uint64_t hash =
        core[0] * 0x9e3779b97f4a7c15 + core[1] * 0xbf58476d1ce4e5b9 + core[2] * 0x94d049bb133111eb;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    for (std::size_t place = hash >> 32;; ++place) {
      std::uint32_t& slot = slots_[place & (slots_.size() - 1)];
      if (slot == 0) return slot;
      const PackedState& kept = cores_[slot - 1];
      if (((kept[0] ^ core[0]) | (kept[1] ^ core[1]) | (kept[2] ^ core[2])) == 0) return slot;
    }
  }

  void grow() {
    slots_.assign(slots_.empty() ? 1024 : 2 * slots_.size(), 0);
    for (std::uint32_t index = 0; index < cores_.size(); ++index) find(cores_[index]) = index + 1;
  }

  std::vector<PackedState> cores_;
  std::vector<std::uint32_t> fault_bits_;
  std::vector<std::uint32_t> slots_;  // 0 is free, and any other number is 1 more than a core's
};

}  // namespace profsim
