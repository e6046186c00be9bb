#include "cupti_job.hpp"

namespace trace_reading {
namespace {

class CuptiFailure : public CuptiJob {
 protected:
  void expect_unprofiled(const std::string& words) {
    Profiler profiler = profile();
    EXPECT_FALSE(profiler.available());
    run(profiler, [&](int step) { cuda.launch(name_for(step)); });
    EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::unavailable, words)));
    EXPECT_EQ(profiler.step_number(Phase::train), 3);
    EXPECT_THAT(folder.files(), IsEmpty());
  }
};

TEST_F(CuptiFailure, WithNoDeviceTheJobRunsUnprofiled) {
  cuda.device_count = 0;
  expect_unprofiled("no CUDA device");
}

TEST_F(CuptiFailure, WithAnotherToolAttachedTheJobRunsUnprofiled) {
  cuda.subscribed = true;
  expect_unprofiled("another profiler is attached");
  EXPECT_TRUE(cuda.subscribed);
}

TEST_F(CuptiFailure, ASecondProfilerIsRefusedUntilTheFirstStops) {
  Profiler first = profile();
  expect_unprofiled("another profiler in this process");
  run(first, [&](int step) { cuda.launch(name_for(step)); });
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
  EXPECT_TRUE(profile().available());
}

TEST_F(CuptiFailure, AKernelThatCrashedStillLeavesATrace) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    if (step == 2) cuda.synchronize(0);
    cuda.launch(name_for(step));
    if (step < 2) return;
    cuda.on_call = [](const std::string& function) { return function == "cuCtxSynchronize" ? 700 : 0; };
  });
  const WrittenTrace trace = folder.only_trace();
  EXPECT_THAT(trace.kernels(), ElementsAre("k1@1"));
  EXPECT_EQ(trace.facts.at("profsim.incompleteRecords"), "1");
  EXPECT_THAT(trace.facts.at("profsim.warnings"), HasSubstr("CUDA error 700"));
}

// Fails the job's first call, then its second in a new run, and so on. Each marked kernel must be in its
// trace, or else the user must have been told.
TEST(CuptiFailures, AFailureAtEachCallIsSurvivedAndCleanedUp) {
  std::set<std::string> failed_functions;
  for (int failing_index = 0;; ++failing_index) {
    const TraceScratch folder;
    FakeCuda cuda;
    cuda.device_count = 2;
    cuda.active_devices = {0, 1};
    std::string failed;
    int index = 0;
    cuda.on_call = [&](const std::string& function) {
      // A second clock cannot stand in for this fake one, as the system's does for CUPTI's. See the next
      // test.
      if (function == "cuptiGetTimestamp" || index++ != failing_index) return 0;
      failed = function;
      return 999;
    };
    Profiler profiler(profsim::cupti_backend(), {.schedule = {.warmup = 1, .active = 2, .repeat = 2},
                                                 .folder = folder.path(),
                                                 .on_problem = [](const auto&) {}});
    for (const char* name : {"k0", "k1", "k2", "k3", "k4", "k5"}) {
      cuda.launch(name);
      profiler.step();
    }
    const bool clean = profiler.stop();
    if (failed.empty()) break;
    failed_functions.insert(failed);
    SCOPED_TRACE(failed + ", call " + std::to_string(failing_index));

    std::vector<std::string> kernels;
    for (const WrittenTrace& trace : folder.traces()) {
      for (const std::string& kernel : trace.kernels()) kernels.push_back(kernel);
    }
    const std::vector<std::string> marked{"k1@1", "k2@2", "k4@4", "k5@5"};
    EXPECT_THAT(kernels, testing::IsSubsetOf(marked));
    EXPECT_TRUE(!clean || kernels == marked);
    EXPECT_GE(kernels.size(), profiler.available() ? 2U : 0U) << "the other cycle is whole";
    if (!clean && failed != "cuptiActivityGetNextRecord") {
      EXPECT_THAT(profiler.problems().at(0).message, HasSubstr(failed));
    }
    // Only what the failed call itself should have undone may be left.
    EXPECT_LE(cuda.enabled.size(), failed == "cuptiActivityDisable" ? 1U : 0U);
    EXPECT_EQ(cuda.subscribed, failed == "cuptiUnsubscribe");
    EXPECT_EQ(FakeCuda::external_ids().size(), failed == "cuptiActivityPopExternalCorrelationId" ? 1U : 0U);
    EXPECT_EQ(cuda.retained_context_count, failed == "cuDevicePrimaryCtxRelease_v2" ? 1 : 0);
    EXPECT_TRUE(FakeCuda::current_device() == 0 || failed == "cuCtxSetCurrent");
    EXPECT_EQ(cuda.lent_buffer_count(), 0U);
  }
  failed_functions.erase("cuptiGetCallbackName");  // an earlier test may have filled its cache
  EXPECT_EQ(failed_functions.size(), 25U) << testing::PrintToString(failed_functions);
}

TEST_F(CuptiFailure, WithoutCuptisClockTheSystemsIsUsed) {
  cuda.on_call = [](const std::string& function) { return function == "cuptiGetTimestamp" ? 999 : 0; };
  Profiler profiler = profile();
  run(profiler, [&](int) { profiler.range("batch").end(); });
  const WrittenTrace trace = folder.only_trace();
  const auto start_ns = std::stoll(trace.facts.at("baseTimeNanoseconds")) + trace.named("batch").start_ns;
  EXPECT_NEAR(static_cast<double>(start_ns) / 1e9, static_cast<double>(std::time(nullptr)), 600);
}

}  // namespace
}  // namespace trace_reading
