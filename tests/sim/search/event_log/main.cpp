// Prints each of 4,000 random jobs and all of its events. Builds by different compilers must print the same.
#include <iostream>

#include "document/emit.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/simulate.hpp"
#include "search/fuzz/any_job.hpp"

namespace profsim {
namespace {

class EventLog final : public Observer {
 public:
  void called(Call call, std::int64_t count) override { add(__func__, call, count); }
  void step_set(Phase phase, std::int64_t step) override { add(__func__, phase, step); }
  void located(BatchId batch, const Place& place) override {
    add(__func__, batch.phase, batch.index, place.epoch, place.batch_index, place.optimizer_step);
  }
  void trainer_call_began() override { add(__func__); }
  void trainer_call_ended() override { add(__func__); }
  void resumed(const PerPhase<std::int64_t>& counts) override {
    add(__func__, counts[Phase::train], counts[Phase::val]);
  }
  void batches_ran(const BatchRun& run) override {
    add(__func__, run.span.phase, run.span.first_index, run.span.count, run.action, run.start_ns);
  }
  void updates_ran(const Span& span) override { add(__func__, span.first_index, span.count); }
  void job_ended() override { add(__func__); }
  void moved(Action source, ActionEvent input) override { add(__func__, source, input); }
  void found_no_row(Action source, ActionEvent input) override { add(__func__, source, input); }
  void recorder_called(RecorderEvent call, bool succeeded) override { add(__func__, call, succeeded); }
  void called_out_of_order(RecorderState state, RecorderEvent call) override { add(__func__, state, call); }
  void steps_labelled(std::int64_t first_step, std::int64_t count) override {
    add(__func__, first_step, count);
  }
  void range_opened(RangeKind range) override { add(__func__, range); }
  void range_closed(RangeKind range) override { add(__func__, range); }
  void saved(Destination destination, const Window* window) override {
    add(__func__, destination);
    if (window != nullptr) add_window(*window);
  }
  void lost(const Window& window, Loss loss) override {
    add(__func__, loss);
    add_window(window);
  }
  void summarised(SummaryScope scope) override { add(__func__, scope); }
  void profile_created() override { add(__func__); }
  void warned(StackWarning warning) override { add(__func__, name(warning)); }
  void misused(Call call) override { add(__func__, call); }
  void failed(const Failure& failure) override { add(__func__, name(failure.error)); }
  void gave_up(const Unknown& unknown) override { add(__func__, unknown.kind); }
  void profile_switched(std::size_t object_index) override { add(__func__, object_index); }
  void ended_at(const std::string& key) override { add(__func__, key); }
  void profilers_nested() override { add(__func__); }
  void file_named(const std::string& name) override { add(__func__, name); }
  void memory_timeline_exported() override { add(__func__); }

 private:
  template <class Part>
  static void print(const Part& part) {
    if constexpr (std::is_enum_v<Part>) {
      std::cout << ' ' << static_cast<int>(part);
    } else {
      std::cout << ' ' << part;
    }
  }
  template <class... Part>
  static void add(const Part&... parts) {
    (print(parts), ...);
    std::cout << '\n';
  }
  static void add_window(const Window& window) {
    add(" window", window.phase, window.cycle, window.first_step, window.step_count, window.partial);
  }
};

void print_random_jobs(PolicyKind policy) {
  EventLog log;
  const std::array<Observer*, 1> observers{&log};
  const AnyJob cases(policy);
  Scenario scenario;
  for (std::uint64_t index = 0; index < 2000; ++index) {
    cases.draw(Generator(7, index), scenario);
    std::cout << to_json(scenario_tree(scenario)) << '\n';
    run_job(scenario, observers);
  }
}

}  // namespace
}  // namespace profsim

int main() {  // NOLINT(bugprone-exception-escape)
  std::ios::sync_with_stdio(false);
  for (const profsim::PolicyKind policy : profsim::all_of<profsim::PolicyKind>)
    profsim::print_random_jobs(policy);
  return std::cout.flush() ? 0 : 1;
}
