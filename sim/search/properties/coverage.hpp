#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "world/observer.hpp"

namespace profsim {

/// Which rows of the transition tables were taken.
class RowCoverage final : public Observer {
 public:
  struct Row {
    std::string text;  ///< such as "RECORD -> NONE"
    bool reached = false;
  };

  void moved(Action source, ActionEvent input) override { action_bits_ |= bit<ActionTable>(source, input); }
  void recorder_called(RecorderEvent call, bool succeeded) override {
    // A call that reaches the device has exactly one state that it can come from.
    const auto source = static_cast<RecorderState>(call);
    recorder_bits_ |= bit<RecorderTable>(source, succeeded ? call : RecorderEvent::fail);
  }

  void add(const RowCoverage& other) {
    action_bits_ |= other.action_bits_;
    recorder_bits_ |= other.recorder_bits_;
  }

  [[nodiscard]] bool is_complete(PolicyKind policy) const;
  /// The rows of the policy's table, and then the recorder's.
  [[nodiscard]] std::vector<Row> rows(PolicyKind policy) const;

 private:
  template <class Table>
  static std::uint32_t bit(typename Table::State source, typename Table::Event event) {
    static_assert(Table::state_count * Table::event_count <= 32);
    return 1U << (static_cast<std::size_t>(source) * Table::event_count + static_cast<std::size_t>(event));
  }

  std::uint32_t action_bits_ = 0;
  std::uint32_t recorder_bits_ = 0;
};

}  // namespace profsim
