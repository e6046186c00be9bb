// Each test of OnDevice runs twice: on the simulated device, and as one of the GPU tests.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <thread>

// Wherever this program is carried, the command is beside it.
#define PROFSIM_PROGRAM std::filesystem::read_symlink("/proc/self/exe").replace_filename("profsim")

#include "sim/runs/record/recording_command.hpp"
#include "trace_reading/child_process.hpp"
#include "workload/network/network.hpp"

namespace trace_reading {
namespace {

using profsim::workload::Network;
using profsim::workload::Pass;

class OnDevice : public RecordingCommand, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const std::string reason = GetParam() == "cuda" ? why_no_gpu() : "";
    if (!reason.empty()) GTEST_SKIP() << reason;
  }

  static profsim::workload::ProfiledGpu open_gpu() {
    return GetParam() == "cuda" ? profsim::workload::open_cuda_gpu()
                                : profsim::workload::open_simulated_gpu();
  }

  [[nodiscard]] std::vector<WrittenTrace> traces_of(const std::string& scenario,
                                                    std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(), {"--device", GetParam()});
    const auto run = record(scenario, flags);
    EXPECT_EQ(run.exit_code, 0) << run.out << run.err;
    return folder.traces();
  }

  /// Takes the GPU's collector.
  [[nodiscard]] Profiler embed(profsim::workload::ProfiledGpu& profiled,
                               const profsim::ScheduleOptions& schedule) const {
    auto chosen = options(schedule);
    chosen.memory_cap_bytes = profsim::workload::memory_cap_bytes;
    return {profsim::Backend{[&](std::size_t) { return std::move(profiled.collector); }}, chosen};
  }

  static void train_one_batch(Network& network) {
    for (const Pass pass : {Pass::forward, Pass::backward, Pass::update}) network.run(pass);
  }

  /// The ranges that launched the kernels with this word in their names.
  static std::set<std::string> launchers_of(const WrittenTrace& trace, const std::string& word) {
    std::set<std::string> names;
    for (const Event& kernel : trace.of("kernel")) {
      if (kernel.name.find(word) != std::string::npos) names.insert(trace.owner_of(kernel));
    }
    return names;
  }
};

INSTANTIATE_TEST_SUITE_P(Simulated, OnDevice, testing::Values("sim"));
INSTANTIATE_TEST_SUITE_P(Gpu, OnDevice, testing::Values("cuda"));

TEST_P(OnDevice, EachPhaseHasItsTraceAndOnlyTrainingHasBackwardKernels) {
  const auto traces = traces_of(three_phases);
  ASSERT_THAT(folder.windows(), ElementsAre("train 2,3", "val 2,3", "test 2,3"));
  EXPECT_THAT(launchers_of(traces[0], "backward"), ElementsAre("train:2 backward", "train:3 backward"));
  EXPECT_THAT(launchers_of(traces[0], "update"), ElementsAre("train:2 update", "train:3 update"));
  EXPECT_EQ(traces[0].of("kernel").size(), 14U);
  EXPECT_THAT(launchers_of(traces[1], ""), ElementsAre("val:2 forward", "val:3 forward"));
  EXPECT_THAT(launchers_of(traces[2], ""), ElementsAre("test:2 forward", "test:3 forward"));
  EXPECT_THAT(launchers_of(traces[1], "backward"), IsEmpty());
  EXPECT_THAT(launchers_of(traces[2], "backward"), IsEmpty());
}

TEST_P(OnDevice, UnderLightningsOwnProfilerTheBackwardPassLagsByOneBatch) {
  const auto traces = traces_of(
      three_phases, {"--set", "profiler.policy=upstream", "--set", "data.val=0", "--set", "calls=[fit]"});
  ASSERT_EQ(traces.size(), 1U);
  EXPECT_EQ(traces[0].facts.at("profsim.phase"), "train");
  EXPECT_THAT(launchers_of(traces[0], "forward"), ElementsAre("train:2 forward", "train:3 forward"));
  EXPECT_THAT(launchers_of(traces[0], "backward"), ElementsAre("train:1 backward", "train:2 backward"));
}

TEST_P(OnDevice, EachCycleHasCopiesMemsetsAndTwoStreams) {
  const auto traces = traces_of(two_cycles, {"--gzip"});
  ASSERT_EQ(traces.size(), 2U);
  EXPECT_THAT(launchers_of(traces[1], "forward"), ElementsAre("train:6 forward", "train:7 forward"));
  for (const WrittenTrace& trace : traces) {
    std::set<std::int64_t> streams;
    for (const Event& kernel : trace.of("kernel")) streams.insert(kernel.tid);
    EXPECT_EQ(streams.size(), 2U);
    EXPECT_EQ(trace.of("gpu_memcpy").size(), 4U);
    EXPECT_EQ(trace.of("gpu_memset").size(), 2U);
    EXPECT_EQ(trace.facts.at("profsim.placedByTime"), "0");
  }
}

TEST_P(OnDevice, AGraphsKernelsLandInTheirStepsInEveryCycle) {
  const auto traces = traces_of(two_cycles, {"--graph"});
  ASSERT_EQ(traces.size(), 2U);
  std::map<std::int64_t, int> kernel_counts;
  for (const WrittenTrace& trace : traces) {
    for (const Event& kernel : trace.of("kernel")) {
      if (!kernel.name.starts_with("memset"))
        kernel_counts[kernel.number("step")] += kernel.number("graph id") != 0;
    }
  }
  EXPECT_EQ(kernel_counts, (decltype(kernel_counts){{2, 7}, {3, 7}, {6, 7}, {7, 7}}));
}

TEST_P(OnDevice, ABatchThatRaisesEndsAPartialTraceWithoutItsBackwardPass) {
  const auto traces = traces_of(three_phases + "faults: {raise_at: \"train:3\"}");
  ASSERT_THAT(folder.windows(), ElementsAre("train 2,3 partial"));
  EXPECT_THAT(launchers_of(traces[0], "backward"), ElementsAre("train:2 backward"));
}

TEST_P(OnDevice, GradientsAccumulateBetweenUpdates) {
  const auto traces = traces_of(three_phases, {"--set", "trainer.accumulate_grad_batches=2"});
  EXPECT_THAT(launchers_of(traces.at(0), "update"), ElementsAre("train:3 update"));
}

TEST_P(OnDevice, TheNetworkLearnsAndItsGraphsLearnTheSame) {
  std::vector<float> last_losses;
  for (const bool graphs : {false, true}) {
    const auto profiled = open_gpu();
    Network network(*profiled.gpu, graphs);
    network.run(Pass::forward);
    const float first_loss = network.loss();
    for (int batch = 0; batch < 500; ++batch) {
      for (const Pass pass : {Pass::backward, Pass::update, Pass::forward}) network.run(pass);
    }
    EXPECT_LT(network.loss(), first_loss / 50);
    last_losses.push_back(network.loss());
  }
  EXPECT_EQ(last_losses[0], last_losses[1]);
}

TEST_P(OnDevice, TheEmbeddedProfilerRecordsTheNetwork) {
  auto profiled = open_gpu();
  Network network(*profiled.gpu, false);
  Profiler profiler = embed(profiled, {.wait = 1, .warmup = 1, .active = 1});
  for (int batch = 0; batch < 30; ++batch) {
    train_one_batch(network);
    profiler.step();
  }
  profiler.stop();
  EXPECT_THAT(profiler.problems(), IsEmpty());
  const auto traces = folder.traces();
  EXPECT_EQ(traces.size(), 10U);
  for (const WrittenTrace& trace : traces) EXPECT_EQ(trace.kernels().size(), 7U) << trace.window();
}

TEST_P(OnDevice, AChildForkedInsideAWindowLeavesItWhole) {
  auto profiled = open_gpu();
  Network network(*profiled.gpu, false);
  Profiler profiler = embed(profiled, {.active = 2, .repeat = 2});
  for (int batch = 0; batch < 4; ++batch) {
    train_one_batch(network);
    if (batch == 2) {
      EXPECT_EQ(outcome_of_child([&] {
                  profiler.range("load").end();
                  profiler.stop();
                  std::_Exit(0);  // as a loader's worker leaves, without CUDA's exit handlers
                }),
                "exit 0");
    }
    profiler.step();
  }
  profiler.stop();
  EXPECT_THAT(profiler.problems(), IsEmpty());
  ASSERT_THAT(folder.windows(), ElementsAre("train 0,1", "train 2,3"));
  EXPECT_EQ(folder.traces()[1].kernels().size(), 14U);
}

// The simulated device serves one thread.
class WithThreads : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(Gpu, WithThreads, testing::Values("cuda"));

TEST_P(WithThreads, AThreadThatNeverPausesCostsNoWindowARecord) {
  auto others = open_gpu();
  others.collector.reset();  // CUPTI serves one at a time
  auto profiled = open_gpu();
  Network network(*profiled.gpu, false), other_network(*others.gpu, false);
  Profiler profiler = embed(profiled, {.wait = 1, .warmup = 1, .active = 1});
  {
    const std::jthread other([&](const std::stop_token& token) {
      while (!token.stop_requested()) train_one_batch(other_network);
    });
    for (int batch = 0; batch < 30; ++batch) {
      auto range = profiler.range("own");
      train_one_batch(network);
      range.end();
      profiler.step();
    }
  }
  profiler.stop();
  EXPECT_THAT(profiler.problems(), IsEmpty());
  const auto traces = folder.traces();
  EXPECT_EQ(traces.size(), 10U);
  for (const WrittenTrace& trace : traces) {
    const auto is_own = [&](const Event& kernel) { return trace.owner_of(kernel) == "own"; };
    EXPECT_EQ(std::ranges::count_if(trace.of("kernel"), is_own), 7) << trace.window();
  }
}

}  // namespace
}  // namespace trace_reading
