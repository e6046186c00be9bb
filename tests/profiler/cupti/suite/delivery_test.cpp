#include <atomic>
#include <future>
#include <thread>

#include "cupti_job.hpp"

namespace trace_reading {
namespace {

class CuptiDelivery : public CuptiJob {
 protected:
  void launch_many(int step, int count) {
    for (int index = 0; index < count; ++index) cuda.launch(name_for(step));
    cuda.synchronize(0);
    cuda.deliver();
  }

  static void expect_kernels(const WrittenTrace& trace, int first_step, std::size_t count_per_step) {
    std::vector<std::string> expected;
    for (const int step : {first_step, first_step + 1}) {
      expected.insert(expected.end(), count_per_step, name_for(step) + ("@" + std::to_string(step)));
    }
    EXPECT_TRUE(trace.kernels() == expected) << trace.kernels().size() << " kernels";
    EXPECT_EQ(trace.of("ac2g").size(), 2 * expected.size());
  }
};

TEST_F(CuptiDelivery, ShuffledAndWithheldRecordsFromAnotherThreadAllArrive) {
  cuda.shuffle = cuda.withhold = cuda.flush_on_another_thread = true;
  Profiler profiler = profile(1 << 20);
  run(profiler, [&](int step) { launch_many(step, 300); });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  expect_kernels(folder.only_trace(), 1, 300);
  EXPECT_GT(cuda.distinct_buffers.size(), 8U);
}

TEST_F(CuptiDelivery, AWorkerDeliversWhileTheJobRunsThroughSeveralCycles) {
  Profiler profiler(profsim::cupti_backend(), options({.warmup = 1, .active = 2, .repeat = 2}));
  std::atomic<bool> finished = false;
  std::thread worker([&] {
    for (; !finished; std::this_thread::yield()) cuda.deliver();
  });
  for (int step = 0; step < 6; ++step) {
    for (int index = 0; index < 200; ++index, std::this_thread::yield()) {
      const auto range = profiler.range("layer");
      cuda.launch(name_for(step));
      if (index % 10 == 0) cuda.synchronize(0);
    }
    profiler.step();
  }
  EXPECT_TRUE(profiler.stop());
  finished = true;
  worker.join();
  const auto traces = folder.traces();
  ASSERT_EQ(traces.size(), 2U);
  expect_kernels(traces[0], 1, 200);
  expect_kernels(traces[1], 4, 200);
  EXPECT_EQ(cuda.distinct_buffers.size(), 1U) << "one buffer, used again and again";
}

TEST_F(CuptiDelivery, IncompleteRecordsAreCountedAndLeftOut) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    cuda.launch(name_for(step));
    KernelRecord kernel =
        FakeCuda::kernel("incomplete", cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000));
    cuda.emit(kernel);  // never timed
    kernel.end = FakeCuda::now_ns();
    kernel.start = FakeCuda::now_ns();
    cuda.emit(kernel);  // ends before it starts
    kernel.deviceId = 5;
    cuda.run(kernel);  // still running at the flush
  });
  EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::trace_incomplete, "6 records were incomplete")));
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
  EXPECT_EQ(folder.only_trace().facts.at("profsim.incompleteRecords"), "6");
}

TEST_F(CuptiDelivery, ABadRecordCostsOnlyTheRestOfItsBuffer) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    launch_many(step, 1);
    if (step != 1) return;
    cuda.emit(KernelRecord{});
    launch_many(5, 1);
  });
  const WrittenTrace trace = folder.only_trace();
  expect_kernels(trace, 1, 1);
  EXPECT_EQ(trace.facts.at("profsim.incompleteRecords"), "1");
  EXPECT_THAT(trace.facts.at("profsim.warnings"), HasSubstr("could not read"));
}

TEST_F(CuptiDelivery, BuffersStayUnderTheCapAndWhatCuptiDropsIsCounted) {
  cuda.withhold = true;
  Profiler profiler = profile(1 << 20);
  run(profiler, [&](int step) { launch_many(step, step == 0 ? 0 : 1000); });
  EXPECT_LE(cuda.most_lent_bytes, 1U << 18);
  EXPECT_GT(cuda.declined_count, 0U);
  EXPECT_EQ(folder.only_trace().facts.at("profsim.droppedRecords"), std::to_string(cuda.declined_count));
  EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::trace_incomplete, "records were dropped")));
}

TEST_F(CuptiDelivery, ACuptiThatWouldCrashIsNeverRefusedABuffer) {
  cuda.version = 26;
  cuda.withhold = true;
  Profiler profiler = profile(1 << 20);
  run(profiler, [&](int step) { launch_many(step, 600); });
  EXPECT_GT(cuda.most_lent_bytes, 1U << 18);
  EXPECT_EQ(cuda.declined_count, 0U);
  expect_kernels(folder.only_trace(), 1, 600);
}

TEST_F(CuptiDelivery, BuffersThatComeLateOrAreNotOursAreHarmless) {
  std::uint8_t* buffer = nullptr;
  std::size_t size = 0, most_records = 0;
  {
    Profiler profiler = profile();
    cuda.request(&buffer, &size, &most_records);
  }
  ASSERT_NE(buffer, nullptr);
  std::memset(buffer, 0xFF, size);
  Profiler profiler = profile(1 << 20);
  run(profiler, [&](int step) {
    std::array<std::uint8_t, 64> foreign{};
    cuda.complete(nullptr, 0, foreign.data(), foreign.size(), foreign.size());
    if (step == 0) cuda.complete(nullptr, 0, buffer, size, size);
    launch_many(step, 1);
  });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  expect_kernels(folder.only_trace(), 1, 1);
}

// During each call, another thread does what takes the recorder's locks, and the call waits for it.
TEST_F(CuptiDelivery, NoLockIsHeldAcrossACall) {
  static thread_local bool probing = false;
  std::set<std::string> probed;
  Profiler profiler = profile();
  cuda.on_call = [&](const std::string& function) {
    if (probing) return 0;
    auto probe = std::async(std::launch::async, [&] {
      probing = true;
      profiler.range("probe").end();
      std::uint8_t* buffer = nullptr;
      std::size_t size = 0, most_records = 0;
      cuda.request(&buffer, &size, &most_records);
      cuda.complete(nullptr, 0, buffer, size, 0);
    });
    if (probe.wait_for(std::chrono::seconds(60)) != std::future_status::ready) {
      ADD_FAILURE() << "a lock is held across " << function;
      std::abort();
    }
    probed.insert(function);
    return 0;
  };
  run(profiler, [&](int step) {
    const auto range = profiler.range("batch");
    cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaHostGetFlags_v3020);  // a name that is not yet cached
    launch_many(step, 1);
  });
  EXPECT_THAT(probed, testing::IsSupersetOf({"cuptiActivityFlushAll", "cuptiActivityGetNextRecord",
                                             "cuptiActivityGetNumDroppedRecords", "cuptiGetCallbackName",
                                             "cuptiGetTimestamp", "cuptiActivityDisable"}));
  expect_kernels(folder.only_trace(), 1, 1);
}

TEST_F(CuptiDelivery, NoExceptionLeavesACallback) {
  cuda.on_call = [](const std::string& function) {
    return function == "cuptiGetCallbackName" ? throw std::bad_alloc() : 0;
  };
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step == 1) cuda.call(CUPTI_RUNTIME_TRACE_CBID_cudaGetSymbolSize_v3020);
  });
  EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::trace_incomplete, "were dropped")));
}

}  // namespace
}  // namespace trace_reading
