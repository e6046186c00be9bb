#include <fmt/core.h>
#include <gtest/gtest.h>

#include "jobs.hpp"
#include "result/simulate.hpp"
#include "search/counterexamples/subject.hpp"
#include "search/fuzz/any_job.hpp"

namespace profsim::search_tests {
namespace {

template <class Visit>
void for_each_random_job(std::uint64_t count, Visit visit) {
  for (const PolicyKind policy : all_of<PolicyKind>) {
    const AnyJob cases(policy);
    Scenario scenario;
    for (std::uint64_t index = 0; index < count; ++index) {
      cases.draw(Generator(7, index), scenario);
      visit(scenario);
    }
  }
}

/// FNV-1a over every event and its arguments.
class EventHash final : public Observer {
 public:
  void called(Call call, std::int64_t count) override { add('c', call, count); }
  void step_set(Phase phase, std::int64_t step) override { add('s', phase, step); }
  void located(BatchId batch, const Place& place) override {
    add('l', batch.phase, batch.index, place.epoch, place.batch_index, place.optimizer_step);
  }
  void trainer_call_began() override { add('('); }
  void trainer_call_ended() override { add(')'); }
  void resumed(const PerPhase<std::int64_t>& counts) override {
    add('r', counts[Phase::train], counts[Phase::val]);
  }
  void batches_ran(const BatchRun& run) override {
    add('b', run.span.phase, run.span.first_index, run.span.count, run.action, run.start_ns);
  }
  void updates_ran(const Span& span) override { add('u', span.first_index, span.count); }
  void job_ended() override { add('.'); }
  void moved(Action source, ActionEvent input) override { add('m', source, input); }
  void found_no_row(Action source, ActionEvent input) override { add('n', source, input); }
  void recorder_called(RecorderEvent call, bool succeeded) override { add('d', call, succeeded); }
  void called_out_of_order(RecorderState state, RecorderEvent call) override { add('o', state, call); }
  void steps_labelled(std::int64_t first_step, std::int64_t count) override { add('#', first_step, count); }
  void range_opened(RangeKind range) override { add('[', range); }
  void range_closed(RangeKind range) override { add(']', range); }
  void saved(Destination destination, const Window* window) override {
    add('w', destination);
    if (window != nullptr) add_window(*window);
  }
  void lost(const Window& window, Loss loss) override {
    add('x', loss);
    add_window(window);
  }
  void summarised(SummaryScope scope) override { add('k', scope); }
  void profile_created() override { add('p'); }
  void warned(StackWarning warning) override { add_word(name(warning)); }
  void misused(Call call) override { add('i', call); }
  void failed(const Failure& failure) override { add_word(name(failure.error)); }
  void gave_up(const Unknown& unknown) override { add('?', unknown.kind); }

  std::uint64_t value = 0xcbf29ce484222325;

 private:
  template <class... Part>
  void add(Part... parts) {
    ((value = (value ^ static_cast<std::uint64_t>(parts)) * 0x100000001b3), ...);
  }
  void add_window(const Window& window) {
    add(window.phase, window.cycle, window.first_step, window.step_count, window.partial);
  }
  void add_word(std::string_view word) {
    for (const char letter : word) add(letter);
  }
};

// CI runs this as built by g++ and by clang++. A change to the simulated behaviour or to the generator
// changes the hash: put the new one here, and both builds must then agree on it.
TEST(Determinism, EveryCompilerGivesTheSameEventLog) {
  EventHash hash;
  const std::array<Observer*, 1> observers{&hash};
  for_each_random_job(2000, [&](const Scenario& scenario) { run_job(scenario, observers); });
  EXPECT_EQ(fmt::format("{:016x}", hash.value), "a62a1e8d68f496f9");
}

TEST(Determinism, FastForwardChangesNeitherTheResultNorTheViolations) {
  const auto sorted_causes = [](const Scenario& scenario, bool fast_forward) {
    std::vector<std::string> causes = causes_of(Subject{{.fast_forward = fast_forward}}.checker(scenario));
    std::ranges::sort(causes);
    return causes;
  };
  for_each_random_job(4000, [&](const Scenario& scenario) {
    EXPECT_TRUE(simulate(scenario) == simulate(scenario, {.fast_forward = false})) << text_of(scenario);
    EXPECT_EQ(sorted_causes(scenario, true), sorted_causes(scenario, false)) << text_of(scenario);
  });
}

TEST(Determinism, ARandomJobSurvivesBeingWrittenAndRead) {
  for_each_random_job(300, [](const Scenario& scenario) {
    const std::string yaml = to_yaml(scenario_tree(scenario));
    EXPECT_TRUE(job(yaml) == scenario) << yaml;
  });
}

}  // namespace
}  // namespace profsim::search_tests
