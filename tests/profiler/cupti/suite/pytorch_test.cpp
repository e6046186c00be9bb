// PyTorch's profiler in the same process, before, after and during this one.
#include <dlfcn.h>

#include <cstdlib>

#include "cupti_job.hpp"

namespace trace_reading {
namespace {

/// The parameter says whether its Kineto subscribes to CUPTI.
class CuptiBesidePyTorch : public CuptiJob, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override { ASSERT_NE(library_, nullptr); }
  void TearDown() override {
    unsetenv("CUDA_INJECTION64_PATH");  // NOLINT(concurrency-mt-unsafe)
    if (library_ != nullptr) dlclose(library_);
  }

  bool start_pytorchs() { return cuda.start_another_client(GetParam()); }

 private:
  void* library_ = dlopen(PROFSIM_LIBTORCH, RTLD_LAZY);
};

INSTANTIATE_TEST_SUITE_P(Kineto, CuptiBesidePyTorch, testing::Bool());

TEST_P(CuptiBesidePyTorch, OneThatRanEarlierIsInNobodysWay) {
  ASSERT_TRUE(start_pytorchs());
  cuda.enabled.clear();
  Profiler profiler = profile();
  run(profiler, [&](int step) { cuda.launch(name_for(step)); });
  EXPECT_THAT(profiler.problems(), IsEmpty());
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("k1@1", "k2@2"));
  EXPECT_EQ(cuda.subscribed, GetParam());
}

TEST_P(CuptiBesidePyTorch, OneThatStartsInsideAWindowGetsItsGpuAndIsNoticed) {
  Profiler profiler = profile();
  run(profiler, [&](int step) {
    EXPECT_TRUE(step != 1 || start_pytorchs());
    cuda.launch(name_for(step));
  });
  EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::trace_incomplete, "such as PyTorch's")));
  EXPECT_THAT(folder.only_trace().facts.at("profsim.warnings"), HasSubstr("such as PyTorch's"));
}

TEST_P(CuptiBesidePyTorch, OneThatWasAlreadyRecordingIsNoticed) {
  ASSERT_TRUE(start_pytorchs());
  cuda.withhold = true;
  cuda.launch("PyTorch's");
  cuda.deliver();
  Profiler profiler = profile();
  run(profiler, [&](int step) { cuda.launch(name_for(step)); });
  EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::trace_incomplete, "such as PyTorch's")));
}

TEST_P(CuptiBesidePyTorch, NsightIsNotTakenForIt) {
  setenv("CUDA_INJECTION64_PATH", "libToolsInjection64.so", 1);  // NOLINT(concurrency-mt-unsafe)
  cuda.subscribed = true;
  EXPECT_THAT(profile().problems(), ElementsAre(problem(Kind::unavailable, "another profiler is attached")));
}

}  // namespace
}  // namespace trace_reading
