#include <thread>

#include "cupti_job.hpp"

namespace trace_reading {
namespace {

using testing::IsSupersetOf;
using CuptiRecords = CuptiJob;
using Arguments = std::map<std::string, std::string>;

TEST_F(CuptiRecords, AKernelKeepsItsNameShapeAndLaunch) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step != 1) return;
    const auto range = profiler.range("forward");
    KernelRecord kernel =
        FakeCuda::kernel("_Z5scalePfi", cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_ptsz_v7000));
    kernel.gridX = 540;
    kernel.gridY = 2;
    kernel.blockX = 256;
    kernel.registersPerThread = 64;
    kernel.staticSharedMemory = 100;
    kernel.dynamicSharedMemory = 28;
    cuda.run(kernel);
  });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  const WrittenTrace trace = folder.only_trace();
  const Event& kernel = trace.named("scale(float*, int)");
  // 64 registers a thread leave room for 1,024 of a multiprocessor's 2,048 threads.
  EXPECT_THAT(kernel.arguments, IsSupersetOf(Arguments{{"grid", "540,2,1"},
                                                       {"block", "256,1,1"},
                                                       {"registers per thread", "64"},
                                                       {"shared memory", "128"},
                                                       {"blocks per SM", "10.000"},
                                                       {"est. achieved occupancy %", "50"},
                                                       {"stream", "7"},
                                                       {"step", "1"}}));
  EXPECT_EQ(trace.owner_of(kernel), "forward");
  EXPECT_EQ(trace.named("cudaLaunchKernel").tid, trace.named("forward").tid);
  EXPECT_EQ(trace.facts.at("deviceProperties.name"), "Fake 0");
  EXPECT_EQ(trace.facts.at("deviceProperties.sharedMemPerBlockOptin"), "166912");
}

TEST_F(CuptiRecords, CopiesMemsetsAndDriverLaunchesAreKeptAndNoiseIsNot) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step != 2) return;
    cuda.run(CopyRecord{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                        .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                        .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                        .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                        .bytes = 4096,
                        .streamId = 7,
                        .correlationId = 9999,
                        .runtimeCorrelationId = cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyAsync_v3020)});
    cuda.run(
        CUpti_ActivityMemcpyPtoP4{.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                  .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                  .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                  .dstKind = 200,
                                  .streamId = 8,
                                  .correlationId = cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyPeer_v4000)});
    cuda.run(CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET,
                                   .bytes = 64,
                                   .streamId = 7,
                                   .correlationId = cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaMemset_v3020),
                                   .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE});
    cuda.run(FakeCuda::kernel(nullptr,
                              cuda.call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_ACTIVITY_KIND_DRIVER)));
    cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020);
    cuda.call(CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent, CUPTI_ACTIVITY_KIND_DRIVER);
    cuda.call(1'000'000);
  });
  const WrittenTrace trace = folder.only_trace();
  std::vector<std::string> spans;
  for (const Event& event : trace.events) {
    if (event.is_call() || event.on_gpu()) spans.push_back(event.category + " " + event.name);
  }
  EXPECT_THAT(spans, ElementsAre("cuda_runtime cudaMemcpyAsync", "cuda_runtime cudaMemcpyPeer",
                                 "cuda_runtime cudaMemset", "cuda_driver cuLaunchKernel",
                                 "cuda_runtime (unknown call)", "gpu_memcpy Memcpy HtoD (Pageable -> Device)",
                                 "gpu_memcpy Memcpy PtoP (Device -> Unknown)", "gpu_memset Memset (Device)",
                                 "kernel (unnamed kernel)"));
  EXPECT_EQ(trace.of("gpu_memcpy")[0].number("bytes"), 4096);
  EXPECT_EQ(trace.of("ac2g").size(), 8U);
}

#if CUPTI_API_VERSION >= 130000
TEST_F(CuptiRecords, TheLaunchThatNvcc13GeneratesHasTheUsualName) {
  Profiler profiler = profile();
  run(profiler, [&](int) { cuda.call(CUPTI_RUNTIME_TRACE_CBID___cudaLaunchKernel_v13000); });
  EXPECT_EQ(folder.only_trace().of("cuda_runtime").at(0).name, "cudaLaunchKernel");
}
#endif

TEST_F(CuptiRecords, WarmUpIsLeftOutEvenWhenItsRecordsComeLate) {
  Profiler profiler = profile();
  CUpti_ActivityAPI early{CUPTI_ACTIVITY_KIND_RUNTIME,
                          CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                          FakeCuda::now_ns(),
                          FakeCuda::now_ns(),
                          1,
                          77,
                          5000};
  KernelRecord without_launch = FakeCuda::kernel("ran in warm-up", 5001);
  without_launch.start = without_launch.end = FakeCuda::now_ns();
  run(profiler, [&](int step) {
    cuda.launch(name_for(step));
    if (step == 0) cuda.dropped_count = 9;
    if (step != 1) return;
    cuda.emit(early);
    cuda.run(FakeCuda::kernel("launched in warm-up", early.correlationId));
    cuda.emit(without_launch);
  });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
  EXPECT_EQ(folder.only_trace().of("cuda_runtime").size(), 2U);
}

TEST_F(CuptiRecords, TheStepsIdPlacesAKernelWhoseLaunchRecordIsMissing) {
  Profiler profiler = profile();
  std::uint32_t correlation = 0;
  run(profiler, [&](int step) {
    // Calls like this one are not kept, but the external record that goes with them is.
    if (step == 1) correlation = cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020);
    if (step == 2) cuda.run(FakeCuda::kernel("late", correlation));
  });
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("late@1"));
  EXPECT_EQ(folder.only_trace().facts.at("profsim.placedByTime"), "0");
}

TEST_F(CuptiRecords, AKernelThatSeemsToStartBeforeItsWindowIsKept) {
  Profiler profiler = profile();
  const std::uint64_t before_ns = FakeCuda::now_ns();
  run(profiler, [&](int step) {
    KernelRecord kernel =
        FakeCuda::kernel("skewed", cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000));
    kernel.start = kernel.end = before_ns;
    if (step == 1) cuda.emit(kernel);
  });
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("skewed@1"));
}

TEST_F(CuptiRecords, AnotherThreadsLaunchGoesToTheStepInWhichItWasMade) {
  Profiler profiler = profile();
  std::uint32_t correlation = 0;
  run(profiler, [&](int step) {
    if (step == 2) return cuda.run(FakeCuda::kernel("runs later", correlation));
    std::thread([&] { correlation = cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000); }).join();
  });
  const WrittenTrace trace = folder.only_trace();
  EXPECT_THAT(trace.kernels(), ElementsAre("runs later@1"));
  EXPECT_NE(trace.named("cudaLaunchKernel").tid, trace.named("ProfilerStep#1").tid);
}

TEST_F(CuptiRecords, StepMayBeCalledFromAnotherThreadEachTime) {
  Profiler profiler = profile();
  profiler.step();
  cuda.launch("k1");
  std::thread([&] { profiler.step(); }).join();
  cuda.launch("k2");
  profiler.stop();
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
}

TEST_F(CuptiRecords, AGraphsKernelsFollowTheirLaunchOrElseTheClock) {
  Profiler profiler = profile();
  const auto run_node = [&](const char* name, std::uint32_t correlation) {
    KernelRecord node = FakeCuda::kernel(name, correlation);
    node.graphId = 3;
    cuda.run(node);
  };
  std::array<std::uint32_t, 3> launches{};
  std::uint32_t other_call = 0;
  run(profiler, [&](int step) {
    launches.at(step) = cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000);
    if (step == 1) other_call = cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyAsync_v3020);
    if (step != 2) return;
    run_node("first", launches[1]);
    run_node("second", launches[1]);
    run_node("stale id", launches[0]);
    run_node("wrong id", other_call);
  });
  const WrittenTrace trace = folder.only_trace();
  EXPECT_THAT(trace.kernels(), ElementsAre("first@1", "second@1", "stale id@2", "wrong id@2"));
  EXPECT_EQ(trace.facts.at("profsim.placedByTime"), "2");
  EXPECT_EQ(trace.of("ac2g").size(), 6U) << "two kernels from the launch, and two from a marker";
}

TEST_F(CuptiRecords, EveryDeviceInUseIsWaitedForAndNoOtherIsTouched) {
  cuda.device_count = 4;
  cuda.active_devices = {1, 3};
  FakeCuda::current_device() = 1;
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    KernelRecord kernel =
        FakeCuda::kernel(name_for(step), cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000));
    kernel.deviceId = step == 1 ? 1 : 3;
    cuda.run(kernel);
  });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  EXPECT_EQ(folder.only_trace().named("k2").pid, 3);
  EXPECT_THAT(cuda.synchronized_devices, ElementsAre(1, 3, 1, 3, 1, 3));
  EXPECT_THAT(cuda.active_devices, ElementsAre(1, 3));
  EXPECT_EQ(FakeCuda::current_device(), 1);
  EXPECT_EQ(cuda.retained_context_count, 0);
}

}  // namespace
}  // namespace trace_reading
