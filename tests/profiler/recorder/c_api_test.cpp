#include "profsim/profiler.h"
#include "trace_reading/profiler_fixture.hpp"

namespace trace_reading {
namespace {

class CApi : public ProfilerFixture {
 protected:
  static void hear(void* self, const std::string& text) { static_cast<CApi*>(self)->heard.push_back(text); }

  std::vector<std::string> heard;
  profsim_options given{.struct_size = sizeof(profsim_options),
                        .wait = 1,
                        .active = 2,
                        .folder = folder.path().c_str(),
                        .rank = 5,
                        .on_trace =
                            [](const profsim_trace* trace, void* self) {
                              hear(self, std::to_string(trace->phase) + " " +
                                             std::to_string(trace->first_step) + " " + trace->path);
                            },
                        .on_problem = [](int kind, const char* message,
                                         void* self) { hear(self, std::to_string(kind) + " " + message); },
                        .user_data = this};
};

TEST_F(CApi, RecordsAWindow) {
  profsim_profiler* profiler = profsim_start(profsim_host_backend(), &given);
  EXPECT_EQ(profsim_available(profiler), 1);
  profsim_set_phase(profiler, PROFSIM_VAL);
  profsim_set_step(profiler, PROFSIM_VAL, 30);
  for (int index = 0; index < 3; ++index) {
    profsim_range* range = profsim_range_begin(profiler, "batch");
    EXPECT_EQ(range != nullptr, index > 0);
    profsim_range_end(range);
    profsim_step(profiler);
  }
  EXPECT_EQ(profsim_step_number(profiler, PROFSIM_VAL), 33);
  EXPECT_EQ(profsim_stop(profiler), 1);
  const WrittenTrace trace = folder.only_trace();
  EXPECT_EQ(trace.window(), "val 31,32");
  EXPECT_EQ(trace.facts.at("distributedInfo.rank"), "5");
  EXPECT_THAT(heard, ElementsAre("2 31 " + trace.path));
}

TEST_F(CApi, BadOptionsGiveNullWhichEveryCallAccepts) {
  given.active = 0;
  profsim_profiler* profiler = profsim_start(profsim_host_backend(), &given);
  EXPECT_EQ(profiler, nullptr);
  EXPECT_THAT(heard, ElementsAre("6 active is 0, and must be 1 or more"));
  profsim_step(profiler);
  profsim_set_phase(profiler, PROFSIM_VAL);
  profsim_set_step(profiler, PROFSIM_VAL, 1);
  EXPECT_EQ(profsim_range_begin(profiler, "batch"), nullptr);
  EXPECT_EQ(profsim_stop(profiler), 0);

  given.active = 1;
  EXPECT_EQ(profsim_start(nullptr, &given), nullptr);
  given.struct_size = 0;
  EXPECT_EQ(profsim_start(profsim_host_backend(), &given), nullptr);
  EXPECT_EQ(profsim_start(profsim_host_backend(), nullptr), nullptr);
}

TEST_F(CApi, AnUnknownPhaseIsMisuse) {
  profsim_profiler* profiler = profsim_start(profsim_host_backend(), &given);
  profsim_set_phase(profiler, 256);
  EXPECT_EQ(profsim_stop(profiler), 0);
  EXPECT_THAT(heard, ElementsAre("6 an unknown phase was ignored"));
}

}  // namespace
}  // namespace trace_reading
