// The safe policy as Python's profilers have it. Conformance runs such jobs for real.
#include <gmock/gmock.h>

#include "hosts/simulate.hpp"
#include "sim/model/jobs.hpp"

namespace profsim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string two_cycles = "schedule: {wait: 1, warmup: 1, active: 2}";
const std::string nine_batches = "create, start, {repeat: 9, calls: [batch, step]}, leave";

Check checked_program(const std::string& profiler, const std::string& calls,
                      const std::string& others = "{}") {
  return check(job_of("host: script\nprofiler: {" + profiler + "}\nprofilers: " + others + "\nscript: [" +
                      calls + "]"));
}

Check checked_safe_program(const std::string& profiler, const std::string& calls = nine_batches) {
  return checked_program("policy: safe, " + profiler, calls);
}

TEST(SafeProgram, AHandlerHoldsOnlyWhereItIsSaidToBeGiven) {
  const std::string fixed = two_cycles + ", handler: fixed_path";
  EXPECT_THAT(traces_of(checked_safe_program(fixed).result), ElementsAre("train:2-3", "train:6-7"));
  const Check given = checked_safe_program(fixed + ", on_trace_ready: true");
  EXPECT_THAT(traces_of(given.result), ElementsAre("train:6-7"));
  EXPECT_THAT(codes_of(given), Contains("trace-overwritten"));
  EXPECT_EQ(checked_safe_program(two_cycles + ", handler: uncalled, on_trace_ready: true").result.trace_count,
            2);
  const Check prints = checked_safe_program(two_cycles + ", handler: [key_averages], on_trace_ready: true");
  EXPECT_THAT(prints.result.traces, IsEmpty());
  EXPECT_EQ(prints.result.summary.value_or(BatchList{}).text(), "train:6-7");
}

TEST(SafeProgram, AnExportLeavesTheProfilersOwnFileWhereItIs) {
  EXPECT_THAT(
      traces_of(checked_safe_program(two_cycles, nine_batches + ", {export_to: a}, {export_to: b}").result),
      ElementsAre("train:2-3", "train:6-7", "train:6-7", "train:6-7"));
  const std::string each_epoch = "{repeat: 3, calls: [create, start, batch, leave, {export_to: a}]}";
  EXPECT_THAT(traces_of(checked_safe_program("schedule: none", each_epoch).result),
              ElementsAre("train:0", "train:1", "train:2", "train:2"));
  EXPECT_THAT(codes_of(checked_safe_program(two_cycles, "create, {export_to: a}, " + nine_batches)),
              Contains("ignored-call"));
}

TEST(SafeProgram, ResultsAreThoseOfTheLastWindowThoughAWarmUpFollows) {
  const Check read = checked_safe_program(two_cycles, nine_batches + ", key_averages");
  EXPECT_EQ(read.result.summary.value_or(BatchList{}).text(), "train:6-7");
}

TEST(SafeProgram, SeveralObjectsTakeTurnsButMayNotOverlap) {
  const std::string safe = "policy: safe, " + two_cycles;
  const std::string others = "{later: {policy: safe}, stock: {handler: tensorboard}}";
  const std::string turns =
      ", {use: later}, create, start, batch, stop, {use: stock}, create, start, batch, stop";
  EXPECT_THAT(traces_of(checked_program(safe, nine_batches + turns, others).result),
              ElementsAre("train:2-3", "train:6-7", "train:9", "train:10"));
  EXPECT_TRUE(checked_program(safe, "create, start, batch, step" + turns, others).result.unknown.has_value());
}

TEST(SafeProgram, ItCanCountFromTheResume) {
  const std::string job =
      "host: lightning\nprofiler: {policy: safe, schedule: {wait: 1, warmup: 1, active: 3, repeat: 1}}\n"
      "trainer: {max_epochs: 2}\ndata: {train: 8}\nresume_epoch: 1";
  EXPECT_THAT(check(job_of(job)).findings.at(0).fix, ElementsAre("profiler.count_from_resume=true"));
  EXPECT_THAT(traces_of(check(job_of(job, {"profiler.count_from_resume=true"})).result),
              ElementsAre("train:2-4"));
}

TEST(SafeProgram, FindingsOfferItOnlyWhereItDelivers) {
  const std::string stock = two_cycles + ", handler: tensorboard";
  const auto help = [&stock](const std::string& calls) {
    return checked_program(stock, calls).findings.at(0).help;
  };
  EXPECT_THAT(help("create, start, {repeat: 3, calls: [batch, step]}, exit"),
              HasSubstr("Or import profile from profsim.torch, which takes the same arguments. Simulated: 1 "
                        "trace (train:2)"));
  EXPECT_THAT(help("create, start, {repeat: 9, calls: [batch]}, leave"), Not(HasSubstr("profsim.torch")));
  const Check mixed = check(job_of(
      "host: transformers\nprofiler: {" + stock +
      "}\ntransformers: {max_steps: 4, eval_strategy: steps, eval_steps: 3}\ndata: {train: 9, val: 1}"));
  const Finding* finding = find_code(mixed.findings, Code::mixed_phases);
  ASSERT_NE(finding, nullptr);
  EXPECT_THAT(finding->help, HasSubstr("profsim.transformers.ProfilerCallback"));
}

}  // namespace
}  // namespace profsim
