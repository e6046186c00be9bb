#include <profsim/gtest.hpp>

PROFSIM_SCENARIO_TESTS(Profiling, SCENARIOS);

TEST(Prediction, FollowsSettingsAndRefusesBadInput) {
  const profsim::Prediction prediction =
      profsim::predict_file(SCENARIOS "/one-window.yaml", {"loop.steps=1"});
  EXPECT_EQ(prediction.verdict, profsim::Verdict::failed);
  EXPECT_EQ(prediction.findings.at(0).code, "no-trace");
  EXPECT_THROW(profsim::predict_text("host: lop"), profsim::InputError);
}
