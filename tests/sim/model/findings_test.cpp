#include <gmock/gmock.h>

#include "document/emit.hpp"
#include "findings/diagnose.hpp"
#include "hosts/simulate.hpp"
#include "sim/model/jobs.hpp"
#include "support/corpus.hpp"

namespace profsim {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

const std::string healthy_loop =
    "host: loop\nprofiler:\n  schedule: {wait: 1, warmup: 1, active: 3}\n  handler: tensorboard\nloop: "
    "{steps: 10}";
const std::string healthy_fit = "host: lightning\ntrainer: {max_epochs: 2}\ndata: {train: 100}";

struct FindingCase {
  const std::string& base;
  std::vector<std::string> settings;
  std::vector<std::string> codes;
};

TEST(Findings, EachCauseGetsItsCodesAndAHealthyJobNone) {
  const std::vector<FindingCase> cases{
      {healthy_loop, {}, {}},
      {healthy_fit, {}, {}},
      {healthy_loop, {"loop.step_every=2", "loop.steps=20"}, {}},
      {healthy_loop, {"loop.steps=1"}, {"no-trace"}},
      {healthy_loop, {"loop.steps=2"}, {"no-trace"}},
      {healthy_loop, {"loop.steps=7"}, {"empty-trace"}},
      {healthy_loop, {"loop.steps=8"}, {"short-trace"}},
      {healthy_loop, {"loop.steps=100"}, {"unbounded-repeat"}},
      {healthy_loop, {"loop.step_call=never"}, {"step-never-called", "no-trace"}},
      {healthy_loop, {"loop.then=[key_averages]"}, {"summary-is-partial"}},
      {healthy_loop, {"loop.then=[key_averages]", "profiler.acc_events=true"}, {}},
      {healthy_loop, {"loop.then=[export_chrome_trace]"}, {"job-fails"}},
      {healthy_loop, {"loop.then=[export_chrome_trace]", "profiler.handler=none"}, {"recording-lost"}},
      {healthy_loop, {"profiler.handler=uncalled"}, {"handler-not-called", "no-trace"}},
      {healthy_loop, {"profiler.handler=fixed_path"}, {"trace-overwritten"}},
      {healthy_loop, {"profiler.schedule.active=0"}, {"job-fails"}},
      {healthy_loop, {"profiler.extra_arguments=[with_flop]"}, {"job-fails"}},
      {healthy_loop, {"trainer.max_epochs=3"}, {"ignored-argument"}},
      {healthy_loop, {"loop.then=[stop]", "profiler.policy=safe"}, {"ignored-call"}},
      {healthy_fit, {"profiler.extra_arguments=[with_flop, with_stack]"}, {"ignored-argument"}},
      {healthy_fit, {"profiler.schedule={wait: 2, warmup: 1, active: 3, repeat: 5}"}, {"repeat-ignored"}},
      {healthy_fit, {"profiler.schedule={wait: 150, warmup: 1, active: 3, repeat: 5}"}, {}},
      {healthy_fit, {"profiler.schedule={wait: 500, warmup: 1, active: 3}"}, {"job-fails", "no-trace"}},
      {healthy_fit, {"data.val=2"}, {"records-everything", "long-trace", "mixed-phases"}},
      {healthy_fit, {"faults.raise_at=train:50"}, {}},
      {healthy_fit, {"faults.raise_at=train:2"}, {"no-trace", "recording-lost"}},
  };
  for (const FindingCase& each : cases) {
    EXPECT_THAT(codes_of(check(job_of(each.base, each.settings))), UnorderedElementsAreArray(each.codes))
        << each.base << "\n"
        << joined(each.settings);
  }
}

TEST(Findings, RecordingEverythingIsAnErrorOnlyPast100Batches) {
  const auto verdict = [](const std::string& train) {
    return check(job_of(healthy_fit, {"data.val=2", "trainer.max_epochs=1", "data.train=" + train}))
        .verdict();
  };
  EXPECT_EQ(verdict("97"), Verdict::passed);  // and one sanity and two validation batches
  EXPECT_EQ(verdict("98"), Verdict::failed);
}

TEST(Findings, PointAtTheKeyOrTheCallAtFault) {
  EXPECT_EQ(check(job_of("host: script\nscript:\n  - start\n  - batch\n  - start\n  - stop"))
                .findings.at(0)
                .position.text(),
            "job.yaml:5:5");
  const std::string inactive =
      "host: loop\nloop: {steps: 3}\nprofiler:\n  schedule: {wait: 1, warmup: 1, active: 0}";
  EXPECT_EQ(check(job_of(inactive)).findings.at(0).position.text(), "job.yaml:4:34");
}

TEST(Findings, TheSanityCheckIsNamedAsTheCauseOfTheWarning) {
  const Check outcome = check(
      job_of(healthy_fit, {"data.val=20", "profiler.schedule={wait: 2, warmup: 2, active: 6, repeat: 1}"}));
  const Finding& finding = outcome.findings.at(0);
  EXPECT_THAT(finding.message, HasSubstr("the sanity batches reached is still in force for train:0"));
  EXPECT_THAT(finding.fix, testing::ElementsAre("profiler.policy=safe"));
  EXPECT_THAT(finding.offers.back(), HasSubstr("(num_sanity_val_steps=0)"));
}

TEST(Findings, ALongTraceOfOnePhaseIsBlamedOnTheActionLeftBehind) {
  EXPECT_THAT(find_code(check(job_of(healthy_fit, {"data.val=20"})).findings, Code::long_trace)->message,
              HasSubstr("(train:0-4): the window opens early"));
}

TEST(Findings, EveryFixThatIsOfferedWorksAsPrinted) {
  int fix_count = 0;
  support::for_each_case(support::corpus_files[1], [&fix_count](const support::CorpusCase& each) {
    const std::string yaml = to_yaml(scenario_tree(each.scenario));
    const Check before = check(job_of(yaml));
    for (const Finding& finding : before.findings) {
      EXPECT_FALSE(finding.help.empty());
      if (finding.fix.empty()) continue;
      ++fix_count;
      const Scenario fixed = job_of(yaml, finding.fix).scenario;
      const Findings after = diagnose(fixed, simulate(fixed));
      const Finding* left = find_code(after, finding.code);
      const bool bares_another_failure =
          left != nullptr && finding.code == Code::job_fails && left->message != finding.message;
      EXPECT_TRUE(left == nullptr || bares_another_failure) << yaml << joined(finding.fix);
    }
  });
  EXPECT_GT(fix_count, 300);
}

TEST(Findings, AMissingFactIsNamedAfterAllThatCanBeKnown) {
  const Check unknown = check(job_of("host: lightning"));
  EXPECT_EQ(unknown.verdict(), Verdict::cannot_tell);
  EXPECT_THAT(describe(*unknown.result.unknown), HasSubstr("--set data.train="));
  EXPECT_THAT(unknown.findings, testing::IsEmpty());
  EXPECT_EQ(check(job_of("host: lightning\nprofiler: {schedule: {not_callable: map}}")).verdict(),
            Verdict::failed);
}

TEST(Findings, AnUnmeasuredReleaseIsSaidToBe) {
  EXPECT_THAT(check(job_of(healthy_loop)).notes, testing::IsEmpty());
  EXPECT_THAT(check(job_of(healthy_loop, {"stack.torch=2.6"})).notes,
              testing::ElementsAre(testing::AllOf(HasSubstr("2.6.0 was not measured"), HasSubstr("2.5.1"))));
}

}  // namespace
}  // namespace profsim
