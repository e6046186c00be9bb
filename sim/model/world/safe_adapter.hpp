#pragma once

#include "policy/safe_policy_calls.hpp"
#include "scenario/profiler_setup.hpp"
#include "world/policy.hpp"

namespace profsim {

/// Passes the world's events to the shipped SafePolicy, and what that reports to the observers.
class SafeAdapter final : public Policy, private PolicyListener {
 public:
  /// `job` holds this object's arguments. Keeps all three by reference.
  SafeAdapter(Stage& stage, const Scenario& job, const Schedule& schedule);

  /// A program has made a new object with the same arguments. It is Python's, which can export, and its
  /// schedule comes from `torch.profiler.schedule`. The C++ one writes only its own files.
  void begin_anew();

  [[nodiscard]] Action action() const override { return policy.state().action; }
  void start() override { policy.start(); }
  void step() override { policy.step(); }
  void stop() override { failing() ? policy.abort() : policy.stop(); }
  void key_averages() override;
  void export_trace() override;
  void export_to(std::string_view path) override;
  void export_memory_timeline() override;
  void set_step(Phase phase, std::int64_t step) override { policy.set_step(phase, step); }
  void enter_phase(Phase phase) override { policy.set_phase(phase); }

  void end_call() override { end_job(); }
  void resume(const PerPhase<std::int64_t>& batch_counts) override {
    for (const Phase phase : {Phase::train, Phase::val}) policy.set_step(phase, batch_counts[phase]);
  }
  void begin_batch(Phase phase) override {
    policy.set_phase(phase);
    if (!policy.state().running) policy.start();
    if (phase == Phase::train) stage_.tell<&Observer::range_opened>(RangeKind::batch);
  }
  void end_batch(Phase phase) override {
    if (phase == Phase::train) stage_.tell<&Observer::range_closed>(RangeKind::batch);
    failing() ? policy.abort() : policy.step();
  }
  void end_job() override {
    if (policy.state().running) stop();
  }

  [[nodiscard]] std::int64_t quiet_step_count() const override { return policy.quiet_step_count(); }
  void skip_steps(std::int64_t count) override { policy.skip_steps(count); }
  void list_state(StateList& list, const Schedule& schedule, const ScheduleCycle& cycle) override;

  BasicSafePolicy<FakeDevice, SafeAdapter> policy;

 private:
  friend decltype(policy);

  [[nodiscard]] bool failing() const { return stage_.progress != Stage::Progress::running; }

  bool may_export();
  void run(const ScriptEntry& call);
  void save(Destination destination, const std::string& name = "");

  bool deliver(const Window& window) override;
  void lost(const Window& window, Loss loss) override { stage_.tell<&Observer::lost>(window, loss); }
  void misused(Misuse misuse) override {
    Call call = Call::stop;
    if (misuse == Misuse::start_while_running) call = Call::start;
    if (misuse == Misuse::step_while_stopped) call = Call::step;
    stage_.tell<&Observer::misused>(call);
  }
  void moved(Action source, ActionEvent input, bool issues_commands) override {
    if (issues_commands || stage_.tells_every_step) stage_.tell<&Observer::moved>(source, input);
  }
  void found_no_row(Action source, ActionEvent input) override {
    stage_.tell<&Observer::found_no_row>(source, input);
  }
  void called_out_of_order(RecorderState state, RecorderEvent call) override {
    stage_.tell<&Observer::called_out_of_order>(state, call);
  }

  Stage& stage_;
  const Scenario& job_;
  Handler handler_;
  bool runs_handler_calls_;
  bool exports_;

  std::optional<Window> last_window_;
  bool is_saved_ = false;
};

}  // namespace profsim
