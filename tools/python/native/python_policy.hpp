#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <exception>
#include <utility>

#include "policy/safe_policy.hpp"

namespace profsim {

/// The safe policy, with a Python object as its device and its listener.
class PythonPolicy final : private Device, private PolicyListener {
 public:
  PythonPolicy(Schedule schedule, nanobind::object recorder)
      : schedule_(std::move(schedule)), recorder_(std::move(recorder)), policy_(schedule_, *this, *this) {}
  PythonPolicy(const PythonPolicy&) = delete;
  PythonPolicy& operator=(const PythonPolicy&) = delete;

  /// The policy must finish each call, so an exception from Python, such as Ctrl-C, is held until it has.
  template <auto method, class... Argument>
  void drive(Argument... argument) {
    (policy_.*method)(argument...);
    if (held_) std::rethrow_exception(std::exchange(held_, nullptr));
  }

  /// Takes the step only if nothing is recorded before or after it, which needs no call into Python.
  bool skip_idle_step() {
    if (state().action != Action::none || policy_.quiet_step_count() == 0) return false;
    policy_.skip_steps(1);
    return true;
  }

  /// The policy asks the new schedule from its next call on.
  void set_schedule(const Schedule& schedule) { schedule_ = schedule; }

  [[nodiscard]] const SafePolicy::State& state() const { return policy_.state(); }

 private:
  /// After an exception the answer is false or empty, which the policy takes for a failure.
  template <class Answer, class... Argument>
  Answer ask(const char* method, Argument... argument) const {
    try {
      const nanobind::object answer = recorder_.attr(method)(argument...);
      if constexpr (!std::is_void_v<Answer>) return nanobind::cast<Answer>(answer);
    } catch (const std::exception&) {
      if (!held_) held_ = std::current_exception();
    }
    return Answer();
  }

  bool prepare() override { return ask<bool>("prepare"); }
  bool start() override { return ask<bool>("start"); }
  bool stop() override { return ask<bool>("stop"); }
  void enter_step(Phase /*phase*/, std::int64_t step, std::int64_t /*count*/) override {
    ask<void>("enter_step", step);
  }
  [[nodiscard]] std::optional<std::int64_t> last_busy_step() const override {
    return ask<std::optional<std::int64_t>>("last_busy_step");
  }

  bool deliver(const Window& window) override { return ask<bool>("deliver", window); }
  void lost(const Window& window, Loss /*loss*/) override { ask<void>("lost", window); }
  // The Python side asks whether the policy is running before each call, and reports misuse itself.
  void misused(Misuse /*misuse*/) override {}

  Schedule schedule_;
  nanobind::object recorder_;
  SafePolicy policy_;
  mutable std::exception_ptr held_;
};

}  // namespace profsim
