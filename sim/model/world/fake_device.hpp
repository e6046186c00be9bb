#pragma once

#include <utility>

#include "policy/device.hpp"
#include "world/observer.hpp"

namespace profsim {

/// Collects nothing, tells the observers of each call, and fails where a fault has been armed.
class FakeDevice final : public Device {
 public:
  struct State {
    PerChoice<Fault, bool> armed;
    std::int64_t step = 0;
    std::optional<std::int64_t> last_busy_step;
    bool recording = false;

    bool operator==(const State&) const = default;
  };

  /// PyTorch goes on with a device that gave up. The safe policy sees its `stop` fail.
  FakeDevice(Observers observers, bool giving_up_fails_stop)
      : audience_(observers), giving_up_fails_stop_(giving_up_fails_stop) {}

  bool prepare() override {
    state.armed[Fault::device_gives_up] = false;
    return report(RecorderEvent::prepare, !fire(Fault::fail_prepare));
  }

  bool start() override {
    state.last_busy_step.reset();
    state.recording = !fire(Fault::fail_start);
    return report(RecorderEvent::start, state.recording);
  }

  bool stop() override {
    state.recording = false;
    return report(RecorderEvent::stop, !fire(Fault::fail_stop) && !(giving_up_fails_stop_ && has_given_up()));
  }

  void enter_step(Phase /*phase*/, std::int64_t step, std::int64_t count) override {
    if (count > 1 && state.last_busy_step == state.step) state.last_busy_step = step - 1;
    state.step = step;
    audience_.tell<&Observer::steps_labelled>(step - count + 1, count);
  }

  [[nodiscard]] std::optional<std::int64_t> last_busy_step() const override { return state.last_busy_step; }

  void note_work() {
    if (state.recording) state.last_busy_step = state.step;
  }
  void arm(Fault fault) { state.armed[fault] = true; }
  /// Whether the fault was armed, which it then no longer is.
  bool fire(Fault fault) { return std::exchange(state.armed[fault], false); }
  /// Holds until the next `prepare`.
  [[nodiscard]] bool has_given_up() const { return state.armed[Fault::device_gives_up]; }

  State state;

 private:
  bool report(RecorderEvent call, bool succeeded) {
    audience_.tell<&Observer::recorder_called>(call, succeeded);
    return succeeded;
  }

  Audience audience_;
  bool giving_up_fails_stop_;
};

}  // namespace profsim
