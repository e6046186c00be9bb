// What real GPUs, drivers and neighbours in the process are known to do.
#include <rapidcheck/gtest.h>

#include <thread>

#include "cupti_job.hpp"
#include "trace_reading/child_process.hpp"

namespace trace_reading {
namespace {

class CuptiHardware : public CuptiJob {
 protected:
  void emit_kernel(const char* name, std::uint32_t correlation, std::uint64_t start_ns,
                   std::uint64_t duration_ns, std::uint32_t graph_id = 0) {
    KernelRecord kernel = FakeCuda::kernel(name, correlation);
    kernel.start = start_ns;
    kernel.end = start_ns + duration_ns;
    kernel.graphId = graph_id;
    cuda.emit(kernel);
  }

  std::uint32_t call_launch() { return cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000); }
  std::uint32_t call_graph_launch() { return cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000); }

  static std::uint64_t epoch_ns(const WrittenTrace& trace, const std::string& name) {
    return std::stoull(trace.facts.at("baseTimeNanoseconds")) + trace.named(name).start_ns;
  }

  /// Keeps the stand-in's own clock, on which times do not depend on the machine's speed, and notes the time
  /// of the last CUPTI call before a window opens.
  void use_virtual_time() {
    cuda.on_call = [this](const std::string& function) {
      if (function == "cuptiActivityGetNumDroppedRecords") opening_ns = FakeCuda::now_ns();
      return function == "cuptiActivityRegisterTimestampCallback" ? 999 : 0;
    };
  }

  static constexpr std::uint32_t wrong_id = 9999;
  std::uint64_t opening_ns = 0;
};

TEST_F(CuptiHardware, AKernelThatOverlapsTheNextByNanosecondsIsClippedAndSaysSo) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step != 1) return;
    const std::uint64_t now_ns = FakeCuda::now_ns();
    emit_kernel("second", call_launch(), now_ns + 4968, 3000);
    emit_kernel("first", call_launch(), now_ns, 5000);
  });
  const WrittenTrace trace = folder.only_trace();
  const Event &first = trace.named("first"), &second = trace.named("second");
  EXPECT_EQ(first.tid, second.tid);
  EXPECT_EQ(second.start_ns - first.start_ns, 4968);
  EXPECT_EQ(first.end_ns + first.number("clipped ns") - first.start_ns, 5000);
  EXPECT_EQ(second.end_ns - second.start_ns, 3000);
}

TEST_F(CuptiHardware, KernelsThatReallyRunSideBySideKeepTheirTimesOnAnotherTrack) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step != 1) return;
    const std::uint64_t now_ns = FakeCuda::now_ns();
    emit_kernel("primary", call_launch(), now_ns, 50'000);
    emit_kernel("dependent", call_launch(), now_ns + 20'000, 50'000);
    emit_kernel("later", call_launch(), now_ns + 90'000, 1000);
  });
  const WrittenTrace trace = folder.only_trace();
  EXPECT_EQ(trace.named("primary").end_ns - trace.named("dependent").start_ns, 30'000);
  EXPECT_NE(trace.named("dependent").tid, 7);
  EXPECT_EQ(trace.named("dependent").number("stream"), 7);
  EXPECT_EQ(trace.named("later").tid, 7);
}

RC_GTEST_FIXTURE_PROP(CuptiHardware, AnyOverlapsKeepEveryKernelAndItsTrueTimes, ()) {
  const auto pick = [](int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); };
  std::multiset<std::pair<std::int64_t, std::int64_t>> expected, found;
  Profiler profiler = profile();
  profiler.step();
  const std::uint64_t now_ns = FakeCuda::now_ns();
  emit_kernel("origin", call_launch(), now_ns, 0);
  for (int count = 1 + pick(12); count > 0; --count) {
    const int offset_ns = pick(20) * 400 + pick(3), duration_ns = pick(8) * 400;
    emit_kernel("kernel", call_launch(), now_ns + offset_ns, duration_ns);
    expected.emplace(offset_ns, duration_ns);
  }
  profiler.stop();
  const WrittenTrace trace = folder.only_trace();
  for (const Event& kernel : trace.of("kernel")) {
    if (kernel.name == "origin") continue;
    const std::int64_t clipped_ns = kernel.arguments.contains("clipped ns") ? kernel.number("clipped ns") : 0;
    found.emplace(kernel.start_ns - trace.named("origin").start_ns,
                  kernel.end_ns + clipped_ns - kernel.start_ns);
  }
  RC_ASSERT(found == expected);
}

TEST_F(CuptiHardware, AnotherThreadMayLaunchAtAnyMomentWhileAWindowCloses) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    cuda.launch(name_for(step));
    if (step < 2) return;
    cuda.on_call = [&](const std::string& function) {
      if (function == "cuptiActivityDisable" || function == "cuptiActivityFlushAll") {
        std::thread([&] { cuda.launch("after the window"); }).join();
      }
      return 0;
    };
  });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
}

TEST_F(CuptiHardware, ACallThatAnotherThreadIsStillInsideIsCutAtTheWindowsEnd) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    cuda.launch(name_for(step));
    if (step != 2) return;
    cuda.emit(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_RUNTIME,
                                CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_v3020, FakeCuda::now_ns(), 0,
                                1, 77, 5000});
  });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  const WrittenTrace trace = folder.only_trace();
  EXPECT_EQ(trace.named("cudaStreamSynchronize").end_ns, trace.named("ProfilerStep#2").end_ns);
}

TEST_F(CuptiHardware, AKernelThatIsStillQueuedWhenAWindowClosesIsKept) {
  cuda.forgets_queued_work = true;
  Profiler profiler = profile();
  run(profiler, [&](int step) { cuda.launch(name_for(step)); });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
}

TEST_F(CuptiHardware, AFlushIsForcedOnlyOnceCollectionHasEnded) {
  Profiler profiler = profile();
  run(profiler, [&](int step) { cuda.launch(name_for(step)); });
  EXPECT_EQ(cuda.forced_flushes_while_enabled, 0);
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
}

TEST_F(CuptiHardware, AGraphKernelWithNoLinkIsKeptWhenTheGpusClockIsEarly) {
  use_virtual_time();
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step != 1) return;
    call_graph_launch();
    emit_kernel("early", wrong_id, opening_ns - 8000, 2000, 3);
  });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("early@1"));
  EXPECT_EQ(folder.only_trace().facts.at("profsim.placedByTime"), "1");
}

TEST_F(CuptiHardware, LinkedWorkShowsHowEarlyTheGpusClockIs) {
  constexpr std::uint64_t early_ns = 500'000'000;
  use_virtual_time();
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step == 0) return;
    const std::uint64_t launch_ns = FakeCuda::now_ns();
    emit_kernel("linked", call_launch(), launch_ns - early_ns, 1);
    call_graph_launch();
    emit_kernel(name_for(step), wrong_id, launch_ns - early_ns, 1, 3);
  });
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2", "linked@1", "linked@2"));
  const WrittenTrace trace = folder.only_trace();
  EXPECT_GE(std::stoull(trace.facts.at("profsim.gpuShiftNs")), early_ns);
  EXPECT_GT(trace.named("linked").start_ns, trace.named("cudaLaunchKernel").start_ns);
}

TEST_F(CuptiHardware, WorkWithNoLinkThatRanOutsideTheWindowIsCounted) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step != 1) return;
    call_graph_launch();
    emit_kernel("long before", wrong_id, FakeCuda::now_ns() - 100'000'000'000, 2000, 3);
    emit_kernel("long after", wrong_id, FakeCuda::now_ns() + 100'000'000'000, 2000, 3);
  });
  EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::trace_incomplete, "of CUDA graphs")));
  EXPECT_EQ(folder.only_trace().facts.at("profsim.outsideRecords"), "2");
}

// Holistic Trace Analysis keeps a kernel only if a host event in a step shares its id.
TEST_F(CuptiHardware, WorkWithNoLaunchSharesItsIdWithAHostEventInItsStep) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    call_graph_launch();
    emit_kernel("node", wrong_id, FakeCuda::now_ns(), 1, 3);
    cuda.run(FakeCuda::kernel(name_for(step), wrong_id + 1 + step));
  });
  const WrittenTrace trace = folder.only_trace();
  std::map<std::int64_t, Event> calls;
  for (const Event& call : trace.of("cuda_runtime"))
    EXPECT_TRUE(calls.emplace(call.number("correlation"), call).second);
  ASSERT_THAT(trace.kernels(), ElementsAre("k1@1", "k2@2", "node@1", "node@2"));
  for (const Event& kernel : trace.of("kernel")) {
    ASSERT_TRUE(calls.contains(kernel.number("correlation")));
    const Event& call = calls.at(kernel.number("correlation"));
    const Event& step = trace.named("ProfilerStep#" + kernel.arguments.at("step"));
    EXPECT_EQ(call.name, "(launch not found)");
    EXPECT_TRUE(step.start_ns <= call.start_ns && call.end_ns <= step.end_ns);
  }
}

TEST_F(CuptiHardware, TimesCountFrom1970WhateverClockCuptiHad) {
  FakeCuda::clock = FakeCuda::ticks_since_boot;  // as on WSL
  Profiler profiler(profsim::cupti_backend(), options({.wait = 1, .active = 1, .repeat = 2}));
  for (int step = 0; step < 4; ++step) {
    cuda.launch(name_for(step));
    if (step == 2) FakeCuda::clock = FakeCuda::ticks_since_boot;  // as PyTorch's profiler leaves it
    profiler.step();
  }
  EXPECT_TRUE(profiler.stop());
  const auto traces = folder.traces();
  ASSERT_EQ(traces.size(), 2U);
  for (const std::uint64_t time_ns : {epoch_ns(traces[0], "k1"), epoch_ns(traces[1], "k3")}) {
    EXPECT_NEAR(static_cast<double>(time_ns) / 1e9, static_cast<double>(std::time(nullptr)), 600);
  }
}

TEST_F(CuptiHardware, TheReleaseThatCanDeadlockIsWarnedOf) {
  for (const std::uint32_t version : {28, 130000, 130001}) {
    cuda.version = version;
    testing::internal::CaptureStderr();
    EXPECT_TRUE(profile().available());
    EXPECT_EQ(testing::internal::GetCapturedStderr().find("can deadlock") != std::string::npos,
              version == 130000);
  }
}

TEST_F(CuptiHardware, AForkedChildMakesNoCallAndTakesNoBuffer) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    cuda.launch(name_for(step));
    if (step != 1) return;
    cuda.withhold = true;
    cuda.deliver();
    EXPECT_EQ(outcome_of_child([&] {
                cuda.on_call = [](const std::string&) -> int { std::_Exit(9); };
                cuda.flush(true);  // as CUPTI may when the child exits
                run(profiler, [&](int) { profiler.range("load").end(); });
              }),
              "exit 0");
  });
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
}

}  // namespace
}  // namespace trace_reading
