#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "document/emit.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/simulate.hpp"
#include "result/result_tree.hpp"
#include "sim/model/jobs.hpp"

namespace profsim {
namespace {

bool creates(const Scenario& job) {
  return any_entry(script_of(job), [](const ScriptEntry& entry) { return entry.is(script::Word::create); });
}

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

const std::string one_window = "{schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}, handler: tensorboard}";

Job script_job(const std::string& profiler, const std::string& script, const std::string& others = "{}") {
  return job_of("host: script\nprofiler: " + profiler + "\nprofilers: " + others + "\nscript: " + script);
}

Result run_of(const std::string& profiler, const std::string& script, const std::string& others = "{}") {
  return simulate(script_job(profiler, script, others).scenario);
}

Script unrolled(const Script& script) {
  Script flat;
  for (const ScriptEntry& entry : script) {
    const auto* repeat = entry.as<script::Repeat>();
    if (repeat == nullptr) flat.push_back(entry);
    for (std::int64_t round = 0; repeat != nullptr && round < repeat->count; ++round) {
      for (ScriptEntry& each : unrolled(repeat->calls)) flat.push_back(std::move(each));
    }
  }
  return flat;
}

Script any_script(int depth) {
  static const Script rare{Call::start,         Call::stop,
                           script::Word::leave, script::Word::create,
                           Call::phase_val,     Call::key_averages,
                           script::SetStep{3},  script::Use{0},
                           script::Use{1},      script::ExportTo{"a{step}"}};
  Script script;
  for (int left = *rc::gen::inRange(1, 5); left > 0; --left) {
    const int kind = *rc::gen::resize(100, rc::gen::inRange(0, 10));
    if (kind < 3 && depth > 0) {
      script.emplace_back(
          script::Repeat{*rc::gen::resize(100, rc::gen::inRange(0, 9)), any_script(depth - 1)});
    } else if (kind == 9) {
      script.push_back(*rc::gen::elementOf(rare));
    } else {
      script.emplace_back(kind % 2 == 0 ? Call::batch : Call::step);
    }
  }
  return script;
}

RC_GTEST_PROP(Scripts, RepeatsGiveWhatTheirCallsGiveOneByOneAndSurviveWriting, ()) {
  for (int round = 0; round < 10; ++round) {
    Scenario job =
        script_job("{schedule: {wait: 5, warmup: 2, active: 4}, handler: [{export_to: 'a{step}'}]}", "[]",
                   "{other: {}}")
            .scenario;
    job.own_code =
        Script{Call::start, script::Repeat{*rc::gen::inRange(1, 9), any_script(2)}, script::Word::leave};
    RC_ASSERT(read_scenario(scenario_tree(job)) == job);
    Scenario flat = job;
    flat.own_code = unrolled(script_of(job));
    // An object that is made inside a repeat of no rounds still marks the script as a program's.
    RC_PRE(creates(flat) == creates(job));
    RC_ASSERT(to_json(result_tree(simulate(job))) ==
              to_json(result_tree(simulate(flat, {.fast_forward = false}))));
  }
}

TEST(Scripts, CostDoesNotFollowTheCountOfARepeat) {
  const auto cost = [](const std::string& count) {
    return run_job(script_job(one_window, "[start, {repeat: " + count +
                                              ", calls: [{repeat: 4, calls: [batch]}, step]}, stop]")
                       .scenario,
                   {});
  };
  EXPECT_EQ(cost("1_000_000_000_000"), cost("1000"));
}

TEST(Scripts, RepeatsOfNothingEndAtTheBudget) {
  const Scenario job =
      script_job("{}", "[{repeat: 1e15, calls: [{repeat: 1e15, calls: [phase_val]}]}]").scenario;
  const Result result = simulate(job, {.budget = 10'000});
  ASSERT_TRUE(result.unknown);
  EXPECT_EQ(result.unknown->kind, Unknown::Kind::over_budget);
}

TEST(Scripts, ANameIsOverwrittenAcrossObjectsAndFilesAreListedByTheirLastWrite) {
  const std::string by_step =
      "{schedule: {wait: 0, warmup: 1, active: 1}, handler: [{export_to: 'at{step}'}]}";
  const Result result = run_of(by_step,
                               "[create, start, {repeat: 4, calls: [batch, step]}, leave, create, start, "
                               "{repeat: 2, calls: [batch, step]}, leave]");
  EXPECT_THAT(traces_of(result), ElementsAre("train:3", "train:5"));
  EXPECT_EQ(result.traces.front().file_name, "at4");
  EXPECT_EQ(result.overwritten.first.batches.text(), "train:1");
}

TEST(Scripts, EachObjectKeepsItsOwnRecording) {
  const Result result = run_of("{}",
                               "[start, batch, stop, {use: b}, start, batch, batch, stop, {use: profiler}, "
                               "export_chrome_trace, {use: b}, export_chrome_trace]",
                               "{b: {}}");
  EXPECT_THAT(traces_of(result), ElementsAre("train:0", "train:1-2"));
}

TEST(Scripts, BatchesOutsideEveryProfilerRunUnderNone) {
  const Result result =
      run_of("{}", "[create, batch, {use: b}, create, start, batch, leave, batch]", "{b: {}}");
  std::vector<Action> actions;
  actions.reserve(result.timeline.size());
  for (const TimelineEntry& entry : result.timeline) actions.push_back(entry.action);
  EXPECT_THAT(actions, ElementsAre(Action::none, Action::record, Action::none));
}

TEST(Scripts, AnExceptionRunsLeaveAndNotStop) {
  const std::string recording = "{handler: tensorboard}";
  EXPECT_THAT(traces_of(run_of(recording, "[start, {repeat: 3, calls: [batch, raise]}, leave]")),
              ElementsAre("train:0"));
  EXPECT_THAT(traces_of(run_of(recording, "[start, {repeat: 3, calls: [batch, raise]}, stop]")), IsEmpty());
  EXPECT_THAT(traces_of(run_of(recording, "[start, batch, {fail: boom}, stop]")), ElementsAre("train:0"));
}

TEST(Scripts, StretchesEndInAnActionThatHolds) {
  const Result result = run_of(
      "{schedule: {stretches: [[NONE, 1e9], [WARMUP, 1], [RECORD, 1], [RECORD_AND_SAVE, 1], [NONE, 1]]}, "
      "handler: tensorboard}",
      "[start, {repeat: 1e12, calls: [batch, step]}, stop]");
  EXPECT_THAT(traces_of(result), ElementsAre("train:1000000001-1000000002"));
}

TEST(Scripts, TheMemoryTimelineNeedsItsSwitchesAndAFinishedRecording) {
  const std::string able = "{extra_arguments: {record_shapes: true, profile_memory: true, with_stack: true}}";
  EXPECT_FALSE(run_of(able, "[start, batch, stop, export_memory_timeline]").failure);
  EXPECT_TRUE(run_of(able, "[start, batch, export_memory_timeline, leave]")
                  .fails_with(JobError::profile_not_finished));
  EXPECT_TRUE(run_of("{}", "[start, batch, stop, export_memory_timeline]")
                  .fails_with(JobError::unsupported_argument));
}

struct ScriptCase {
  std::string profiler;
  std::string script;
  std::vector<std::string> codes;
};

TEST(Scripts, EachFaultGetsItsCodes) {
  const std::string ten = "{repeat: 10, calls: [batch, step]}";
  const std::string lost = "{unknown: how many batches there are, set: data.train}";
  const std::string unread = "{schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}}";
  const std::vector<ScriptCase> cases{
      {one_window, "[create, start, " + ten + ", leave]", {}},
      {one_window, "[create, start, " + ten + "]", {}},
      {one_window, "[create, start, {repeat: 9, calls: [batch, batch, batch, step]}, leave]", {}},
      {one_window,
       "[create, start, {repeat: 3, calls: [batch, step]}, exit, stop]",
       {"never-stopped", "no-trace", "recording-lost"}},
      {one_window,
       "[{repeat: 9, calls: [create, start, batch, step, leave]}]",
       {"profiler-in-loop", "no-trace"}},
      {one_window, "[{repeat: 3, calls: [create, start, " + ten + ", leave]}]", {}},
      {one_window, "[create, {repeat: 1000, calls: [start, " + ten + ", leave]}]", {"schedule-used-up"}},
      {one_window,
       "[create, start, batch, step, {use: b}, create, start, leave, {use: profiler}, leave]",
       {"nested-profiler", "recorder-misused"}},
      {one_window,
       "[create, start, {use: b}, create, start, batch, leave, key_averages, {use: profiler}, " + ten +
           ", leave]",
       {}},
      {one_window,
       "[create, start, " + ten + ", leave, {use: b}, create, start, batch, leave]",
       {"output-unused"}},
      {unread, "[create, start, " + ten + ", leave]", {"output-unused"}},
      {"{schedule: {wait: 1, warmup: 1, active: 2}, handler: prints}",
       "[start, {repeat: 8, calls: [batch, step]}, stop, key_averages]",
       {}},
      {"{}", "[start, batch, stop, start, batch, stop, key_averages]", {"summary-is-partial"}},
      {"{}", "[start, batch, stop, key_averages, start, batch, stop, key_averages]", {}},
      // What holds on every path.
      {one_window, "[create, start, " + lost + ", {repeat: 2, calls: [batch, step]}, leave]", {}},
      {one_window,
       "[create, start, " + lost + ", {repeat: 2, calls: [batch]}, leave]",
       {"step-never-called", "no-trace"}},
      {one_window, "[create, start, " + lost + ", {repeat: 2, calls: [batch]}, escape, leave]", {}},
      {one_window,
       "[" + lost + ", {repeat: 2, calls: [create, start, batch, step, leave]}]",
       {"profiler-in-loop"}},
      {"{handler: tensorboard}", "[create, start, " + lost + ", batch]", {"never-stopped"}},
      {"{handler: uncalled}", "[create, start, " + lost + ", escape]", {"handler-not-called"}},
      {unread, "[create, start, " + lost + ", batch, step, leave]", {"output-unused"}},
  };
  for (const ScriptCase& each : cases) {
    const bool has_other = each.script.find("use") != std::string::npos;
    EXPECT_THAT(codes_of(check(script_job(each.profiler, each.script, has_other ? "{b: {}}" : "{}"))),
                UnorderedElementsAreArray(each.codes))
        << each.script;
  }
}

TEST(Scripts, AFixForALaterObjectNamesThatObject) {
  const Check outcome = check(
      script_job(one_window, "[start, {repeat: 5, calls: [batch, step]}, stop, {use: b}, start, batch, stop]",
                 "{b: {}}"));
  ASSERT_EQ(outcome.findings.size(), 1);
  EXPECT_THAT(outcome.findings.front().fix, ElementsAre("profilers.b.handler=tensorboard"));
}

// Batches to a step, times the window's end, is wrong for most loops. A site works the least length out.
TEST(Scripts, AnUnknownLengthIsNotGuessedFromTheCallsAfterIt) {
  const Check outcome = check(script_job(one_window,
                                         "[start, {unknown: the length, set: data.train}, {repeat: 2, calls: "
                                         "[batch, batch, batch, step]}, stop]"));
  EXPECT_EQ(outcome.verdict(), Verdict::cannot_tell);
  EXPECT_THAT(outcome.notes, testing::Not(testing::Contains(HasSubstr("at least"))));
}

TEST(Scripts, BadEntriesNameTheirCause) {
  for (const auto& [script, cause] :
       std::vector<std::pair<std::string, std::string>>{{"[{use: nobody}]", "listed under 'profilers'"},
                                                        {"[{repeat: 3}]", "calls"},
                                                        {"[{repeat: -1, calls: []}]", "repeat"},
                                                        {"[{set_step: 1, use: profiler}]", "one call"},
                                                        {"[leeve]", "leave"}}) {
    EXPECT_THAT([&script = script] { script_job("{}", script); },
                testing::ThrowsMessage<BadInput>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace profsim
