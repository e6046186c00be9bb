#include "hosts/simulate.hpp"
#include "job/job.hpp"
#include "record/record_job.hpp"
#include "recorder/record_log.hpp"
#include "recording_command.hpp"
#include "support/corpus.hpp"
#include "workload/network/network.hpp"

namespace trace_reading {
namespace {

using profsim::recorder::Collector;
using profsim::recorder::GpuWork;
using profsim::recorder::RecordLog;
using testing::Contains;

// Passes each call on, except where a test plants a fault.
struct FaultyCollector : Collector {
  [[nodiscard]] std::shared_ptr<profsim::recorder::Clock> clock() const override { return real->clock(); }
  void start(const std::shared_ptr<RecordLog>& target) override {
    log = target;
    if (!starts_late) real->start(log);
  }
  void enter_step(std::uint32_t index) noexcept override {
    if (starts_late && index == 1) real->start(log);
    real->enter_step(index);
    const std::uint64_t now_ns = clock()->now_ns();
    if (adds_a_kernel && index == 0) log->add(GpuWork{now_ns, now_ns}, "stray");
  }
  void stop() override { real->stop(); }

  std::unique_ptr<Collector> real;
  std::shared_ptr<RecordLog> log;
  bool starts_late = false, adds_a_kernel = false;
};

class Comparison : public ProfilerFixture {
 protected:
  std::vector<std::string> differences_of(const profsim::Scenario& run, const profsim::Scenario& predicted) {
    auto profiled = profsim::workload::open_simulated_gpu();
    auto collector = std::make_unique<FaultyCollector>();
    collector->real = std::move(profiled.collector);
    collector->starts_late = starts_late;
    collector->adds_a_kernel = adds_a_kernel;
    profiled.collector = std::move(collector);
    const profsim::support::Scratch scratch;
    const auto traces = record_job(run, std::move(profiled), {scratch.path(), "sim"}, false).traces;
    trace_count += traces.size();
    return differences(traces, simulate(predicted));
  }

  const profsim::Scenario scenario =
      profsim::load_job({{two_cycles, profsim::Position::in("test")}}).scenario;
  bool starts_late = false, adds_a_kernel = false;
  std::size_t trace_count = 0;
};

TEST_F(Comparison, SeesKernelsThatAreMissing) {
  starts_late = true;
  const auto lines = differences_of(scenario, scenario);
  EXPECT_THAT(lines, Contains("trace 1: holds train:3, but train:2-3 was predicted"));
  EXPECT_THAT(lines, Contains(HasSubstr("train:2 forward has 0 of its 3 kernels")));
}

TEST_F(Comparison, SeesAKernelOfNoBatch) {
  adds_a_kernel = true;
  EXPECT_THAT(differences_of(scenario, scenario), Contains(HasSubstr("stray belongs to no batch")));
}

TEST_F(Comparison, SeesOtherStepsAndAnotherCount) {
  profsim::Scenario other = scenario;
  other.profiler.schedule.skip_first = 1;
  other.profiler.schedule.repeat = 1;
  EXPECT_THAT(differences_of(scenario, other),
              ElementsAre("traces: 2 written, but 1 predicted", HasSubstr("train:3-4 was predicted"),
                          "trace 1: has the steps [2, 3], but [3, 4] were predicted"));
}

TEST_F(Comparison, HoldsWhenTheScenarioMakesTheDeviceFail) {
  for (const auto policy : {profsim::PolicyKind::upstream, profsim::PolicyKind::safe}) {
    for (const profsim::Fault fault : profsim::all_of<profsim::Fault>) {
      for (std::int64_t index = 0; index < 5; ++index) {
        profsim::Scenario faulty = scenario;
        faulty.profiler.policy = policy;
        faulty.faults.at[fault] = {Phase::train, index};
        EXPECT_THAT(differences_of(faulty, faulty), IsEmpty()) << name(policy) << name(fault) << index;
      }
    }
  }
}

// PROFSIM_CORPUS_STRIDE=1 takes every scenario.
TEST_F(Comparison, HoldsAcrossTheCorpusUnderBothPolicies) {
  const char* chosen = std::getenv("PROFSIM_CORPUS_STRIDE");
  const int stride = chosen != nullptr ? std::stoi(chosen) : 10;
  int index = 0;
  for (const std::string& file : profsim::support::corpus_files) {
    profsim::support::for_each_case(file, [&](profsim::support::CorpusCase& each) {
      if (index++ % stride != 0) return;
      for (const auto policy : {profsim::PolicyKind::upstream, profsim::PolicyKind::safe}) {
        each.scenario.profiler.policy = policy;
        EXPECT_THAT(differences_of(each.scenario, each.scenario), IsEmpty())
            << each.where << " " << name(policy);
      }
    });
  }
  EXPECT_GT(trace_count, 300U);
}

TEST(Network, ItsGradientsAreThoseOfItsLoss) {
  using namespace profsim::workload;
  const ProfiledGpu profiled = open_simulated_gpu();
  Network network(*profiled.gpu, false);
  network.run(Pass::forward);
  network.run(Pass::backward);
  const Tensors& tensors = network.tensors();
  const auto loss_with = [&](int index, float change) {
    const float original = std::exchange(tensors.parameters[index], tensors.parameters[index] + change);
    for (const Kernel kernel : {Kernel::forward_hidden, Kernel::forward_output, Kernel::forward_loss}) {
      profiled.gpu->launch(kernel, tensors, Stream::main);
    }
    tensors.parameters[index] = original;
    return *tensors.loss;
  };
  for (int index = 0; index < parameter_count; ++index) {
    constexpr float change = 2e-4F;
    EXPECT_NEAR(tensors.gradients[index],
                (loss_with(index, change) - loss_with(index, -change)) / (2 * change), 2e-3)
        << index;
  }
}

}  // namespace
}  // namespace trace_reading
