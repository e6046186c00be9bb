// Programs against the installed headers of the release. They name each of its fields, in order.
#include <gmock/gmock.h>
#include <profsim/profiler.h>

#include <profsim/gtest.hpp>
#include <profsim/input_error.hpp>
#include <profsim/phase.hpp>
#include <profsim/profiler.hpp>
#include <profsim/schedule.hpp>
#include <profsim/sim.hpp>
#include <profsim/verdict.hpp>

#include "support/scratch.hpp"

PROFSIM_SCENARIO_TESTS(ReleasedScenarios, PROFSIM_SOURCE_DIR "/tests/released/scenarios");

namespace released_program {
namespace {

using profsim::Action;
using profsim::Phase;
using profsim::Profiler;
using profsim::Verdict;
using testing::ElementsAre;

template <class... Value>
constexpr bool count_from_zero(Value... values) {
  int expected = 0;
  return ((static_cast<int>(values) == expected++) && ...);
}
using Kind = Profiler::Problem::Kind;
static_assert(count_from_zero(Verdict::passed, Verdict::failed, Verdict::bad_input, Verdict::cannot_tell));
static_assert(count_from_zero(Action::none, Action::warmup, Action::record, Action::record_and_save,
                              Action::device_stopped));
static_assert(count_from_zero(Phase::train, Phase::sanity, Phase::val, Phase::test, Phase::predict));
static_assert(count_from_zero(PROFSIM_TRAIN, PROFSIM_SANITY, PROFSIM_VAL, PROFSIM_TEST, PROFSIM_PREDICT));
static_assert(count_from_zero(Kind::unavailable, Kind::device_failed, Kind::write_failed,
                              Kind::trace_incomplete, Kind::nothing_recorded, Kind::handler_failed,
                              Kind::misuse));
static_assert(count_from_zero(PROFSIM_UNAVAILABLE, PROFSIM_DEVICE_FAILED, PROFSIM_WRITE_FAILED,
                              PROFSIM_TRACE_INCOMPLETE, PROFSIM_NOTHING_RECORDED, PROFSIM_HANDLER_FAILED,
                              PROFSIM_MISUSE));

TEST(ReleasedHeaders, Schedule) {
  const profsim::ScheduleOptions options{
      .wait = 2, .warmup = 1, .active = 2, .repeat = 2, .skip_first = 1, .skip_first_wait = true};
  EXPECT_TRUE((options == profsim::ScheduleOptions{2, 1, 2, 2, 1, true}));
  const profsim::Schedule schedule(options);
  EXPECT_EQ(name(schedule.action_at(3)), "RECORD_AND_SAVE");
  EXPECT_TRUE(records(schedule.action_at(7)));
  EXPECT_EQ(schedule.cycle_at(7), 1);
  EXPECT_EQ(schedule.steady_step_count(9), profsim::Schedule::forever);
  EXPECT_FALSE(profsim::Schedule::cycling({Action::none, Action::record}).ever_saves());
}

TEST(ReleasedHeaders, Profiler) {
  const profsim::support::Scratch folder;
  std::vector<Profiler::Trace> traces;
  Profiler profiler(profsim::host_backend(),
                    {.schedule = {.wait = 4, .warmup = 1, .active = 2},
                     .folder = folder.path(),
                     .rank = 1,
                     .world_size = 2,
                     .worker = "worker",
                     .gzip = true,
                     .folder_per_window = true,
                     .memory_cap_bytes = 1 << 20,
                     .on_trace = [&traces](const Profiler::Trace& trace) { traces.push_back(trace); },
                     .on_problem =
                         [](const Profiler::Problem& problem) {
                           ADD_FAILURE() << static_cast<int>(problem.kind) << problem.message;
                         }});
  EXPECT_TRUE(profiler.available());
  profiler.set_step(Phase::val, 4);
  profiler.set_phase(Phase::val);
  for (const bool recorded : {false, true, true}) {
    Profiler::Range range = profiler.range("forward");
    EXPECT_EQ(static_cast<bool>(range), recorded);
    range.end();
    profiler.step();
  }
  EXPECT_EQ(profiler.step_number(Phase::val), 7);
  EXPECT_TRUE(profiler.stop() && profiler.problems().empty());
  const Profiler::Trace& trace = traces.at(0);
  EXPECT_TRUE(std::filesystem::exists(trace.path));
  EXPECT_EQ(name(trace.phase), "val");
  EXPECT_EQ(std::tuple(trace.cycle, trace.first_step, trace.step_count, trace.partial),
            std::tuple(0, 5, 2, false));
  EXPECT_EQ(trace.dropped_record_count + trace.incomplete_record_count, 0);
}

TEST(ReleasedHeaders, ProfilerInC) {
  const profsim::support::Scratch folder;
  int trace_count = 0;
  const auto on_trace = [](const profsim_trace* trace, void* count) {
    ++*static_cast<int*>(count);
    EXPECT_TRUE(std::filesystem::exists(trace->path));
    EXPECT_EQ(std::tuple(trace->phase, trace->partial, trace->cycle, trace->first_step, trace->step_count),
              std::tuple(int{PROFSIM_TEST}, 0, 0, 3, 1));
    EXPECT_EQ(trace->dropped_record_count + trace->incomplete_record_count, 0);
  };
  const profsim_options options{
      .struct_size = sizeof(profsim_options),
      .wait = 3,
      .warmup = 0,
      .active = 1,
      .repeat = 1,
      .skip_first = 0,
      .skip_first_wait = 0,
      .folder = folder.path().c_str(),
      .rank = 0,
      .world_size = 1,
      .worker = "worker",
      .gzip = 0,
      .folder_per_window = 0,
      .memory_cap_bytes = 0,
      .on_trace = on_trace,
      .on_problem = [](int /*kind*/, const char* message, void* /*count*/) { ADD_FAILURE() << message; },
      .user_data = &trace_count};
  profsim_profiler* profiler = profsim_start(profsim_host_backend(), &options);
  EXPECT_EQ(profsim_available(profiler), 1);
  profsim_set_step(profiler, PROFSIM_TEST, 3);
  profsim_set_phase(profiler, PROFSIM_TEST);
  profsim_range_end(profsim_range_begin(profiler, "forward"));
  profsim_step(profiler);
  EXPECT_EQ(profsim_step_number(profiler, PROFSIM_TEST), 4);
  EXPECT_EQ(profsim_stop(profiler), 1);
  EXPECT_EQ(trace_count, 1);
}

TEST(ReleasedHeaders, Simulator) {
  const std::filesystem::path file = PROFSIM_SOURCE_DIR "/tests/released/scenarios/loop-resumed.yaml";
  EXPECT_THAT(profsim::find_scenarios(file), ElementsAre(file));
  const profsim::ScenarioOutcome outcome = profsim::test_scenario(file);
  EXPECT_EQ(outcome.verdict, Verdict::passed) << outcome.report;
  EXPECT_EQ(profsim::predict_file(file, {"profiler.schedule.active=0"}).error, "invalid-schedule");

  const profsim::Prediction prediction = profsim::predict_text(
      "host: loop\nloop: {steps: 4}\nprofiler: {schedule: {wait: 1, warmup: 1, active: 3}}",
      {"profiler.handler=tensorboard"});
  EXPECT_EQ(prediction.verdict, Verdict::passed);
  EXPECT_EQ(prediction.trace_count, 1);
  const profsim::Prediction::Trace& trace = prediction.traces.at(0);
  EXPECT_THAT(trace.batches, ElementsAre("train:2-3"));
  EXPECT_THAT(trace.steps, ElementsAre(2, 3, 4));
  const profsim::Prediction::Finding& finding = prediction.findings.at(0);
  EXPECT_EQ(finding.level + " " + finding.code, "warning short-trace");
  EXPECT_THAT(prediction.json,
              testing::AllOf(testing::HasSubstr(finding.message), testing::HasSubstr(finding.help)));
  EXPECT_THROW(profsim::predict_text("host: lop"), profsim::InputError);
}

}  // namespace
}  // namespace released_program
