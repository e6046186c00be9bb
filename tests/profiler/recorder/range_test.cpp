#include <rapidcheck/gtest.h>

#include <atomic>
#include <set>
#include <thread>

#include "simulated_job.hpp"

namespace trace_reading {
namespace {

using Ranges = SimulatedJob;

TEST_F(Ranges, WorkLeadsToTheInnermostRangeAroundItsLaunch) {
  Profiler profiler(backend, options({.active = 1}));
  {
    const auto outer = profiler.range("outer");
    {
      const auto inner = profiler.range("inner");
      launch("deep");
    }
    launch("shallow");
  }
  launch("bare");
  profiler.stop();
  const WrittenTrace trace = folder.only_trace();
  EXPECT_EQ(trace.owner_of(trace.named("deep")), "inner");
  EXPECT_EQ(trace.owner_of(trace.named("shallow")), "outer");
  EXPECT_EQ(trace.owner_of(trace.named("bare")), "ProfilerStep#0");
}

TEST_F(Ranges, OneThatSpansStepsGoesOnInEachAndEndsWithItsRecording) {
  Profiler::Range epoch;
  {
    Profiler profiler(backend, options({.active = 2}));
    epoch = profiler.range("epoch");
    run(profiler, 3);
    const auto later = profiler.range("later");
    epoch.end();
    launch("inside later");
    epoch = profiler.range("outlives the profiler");
  }
  epoch.end();
  const auto traces = folder.traces();
  ASSERT_EQ(traces.size(), 2U);
  EXPECT_EQ(traces[0].owner_of(traces[0].named("b0")), "epoch");
  EXPECT_EQ(traces[0].owner_of(traces[0].named("b1")), "epoch");
  EXPECT_EQ(traces[0].named("epoch").arguments.at("cut"), "true");
  EXPECT_EQ(traces[1].owner_of(traces[1].named("b2")), "ProfilerStep#2");
  EXPECT_EQ(traces[1].owner_of(traces[1].named("inside later")), "later");
}

TEST_F(Ranges, NoneBeginsOutsideARecordedStep) {
  Profiler profiler(backend, options({.wait = 1, .warmup = 1, .active = 1, .repeat = 1}));
  for (const bool recorded : {false, false, true, false}) {
    EXPECT_EQ(static_cast<bool>(profiler.range("batch")), recorded);
    profiler.step();
  }
}

TEST_F(Ranges, ComeFromAnyThreadWhileWindowsOpenAndClose) {
  Profiler profiler(profsim::host_backend(), options({.wait = 1, .active = 2, .repeat = 10}));
  std::atomic<int> round = 0, done_count = 0;
  std::vector<std::thread> threads(3);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int seen = 0; seen < 30; ++seen) {
        const auto straddling = profiler.range("straddles a step");
        while (round == seen) std::this_thread::yield();
        profiler.range("load").end();
        ++done_count;
      }
    });
  }
  while (++round <= 30) {
    while (done_count < round * 3) std::this_thread::yield();
    profiler.step();
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_TRUE(profiler.stop());
  const auto traces = folder.traces();
  EXPECT_EQ(traces.size(), 10U);
  for (const WrittenTrace& trace : traces) {
    std::multiset<std::int64_t> loaders;
    for (const Event& event : trace.events) {
      if (event.name == "load") loaders.insert(event.tid);
    }
    ASSERT_EQ(loaders.size(), 6U);
    EXPECT_EQ(loaders.count(*loaders.begin()), 2U);
  }
}

RC_GTEST_FIXTURE_PROP(Ranges, AnyOrderOfCallsGivesWellFormedTracesOfExactlyTheMarkedWork, ()) {
  const auto pick = [](int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); };
  const int wait = pick(2), warmup = pick(2), active = 1 + pick(3);
  Profiler profiler(backend, options({wait, warmup, active}));
  std::array<Profiler::Range, 4> slots;
  std::array<int, 5> steps{};
  int phase = 0;
  std::multiset<std::string> expected, found;
  for (const unsigned call :
       *rc::gen::container<std::vector<unsigned>>(rc::gen::resize(100, rc::gen::inRange(0U, 40U)))) {
    if (call < 10) {
      slots[call % 4] = profiler.range("range");
    } else if (call < 16) {
      slots[call % 4].end();
    } else if (call < 28) {
      const std::string name(profsim::name(static_cast<Phase>(phase)));
      gpu.launch({.name = name, .stream_index = call % 2, .duration_ns = std::uint64_t{call} * 2000});
      const bool marked = name != "sanity" && steps[phase] % (wait + warmup + active) >= wait + warmup;
      if (marked) expected.insert(name + "@" + std::to_string(steps[phase]));
    } else if (call < 37) {
      profiler.step();
      ++steps[phase];
    } else {
      phase = static_cast<int>(call) - 37;
      profiler.set_phase(static_cast<Phase>(phase));
    }
  }
  profiler.stop();
  for (const WrittenTrace& trace : folder.traces()) {
    for (const std::string& kernel : trace.kernels()) {
      RC_ASSERT(kernel.starts_with(trace.facts.at("profsim.phase")));
      found.insert(kernel);
    }
  }
  RC_ASSERT(found == expected);
}

}  // namespace
}  // namespace trace_reading
