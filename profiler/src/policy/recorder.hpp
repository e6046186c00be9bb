#pragma once

#include "machine/tables.hpp"
#include "policy/device.hpp"

namespace profsim {

enum class CallOutcome : std::uint8_t { done, failed, out_of_order };

/// The recorder event for `prepare`, `start` or `stop`.
constexpr RecorderEvent recorder_event_for(Command command) {
  if (command == Command::prepare) return RecorderEvent::prepare;
  return command == Command::start ? RecorderEvent::start : RecorderEvent::stop;
}

template <class AnyDevice>
bool pass_to_device(AnyDevice& device, RecorderEvent call) {
  if (call == RecorderEvent::prepare) return device.prepare();
  return call == RecorderEvent::start ? device.start() : device.stop();
}

/// Passes a call to the device if the recorder's table has a row for it, and moves `state` along that row.
template <class AnyDevice>
CallOutcome call_recorder(const RecorderTable& table, RecorderState& state, RecorderEvent call,
                          AnyDevice& device) {
  const auto& row = table.row(state, call);
  if (!row) return CallOutcome::out_of_order;
  const bool done = pass_to_device(device, call);
  const auto& taken = done ? row : table.row(state, RecorderEvent::fail);
  if (!taken) return CallOutcome::out_of_order;
  state = taken->target;
  return done ? CallOutcome::done : CallOutcome::failed;
}

}  // namespace profsim
