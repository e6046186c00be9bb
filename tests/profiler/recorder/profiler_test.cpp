#include <future>
#include <stdexcept>
#include <type_traits>

#include "simulated_job.hpp"

namespace trace_reading {
namespace {

using Embedding = SimulatedJob;

static_assert(!std::is_copy_constructible_v<Profiler> && !std::is_copy_assignable_v<Profiler>);
static_assert(!std::is_copy_constructible_v<Profiler::Range>);

TEST_F(Embedding, EachCycleHoldsItsMarkedBatchesAndRepeatIsHonoured) {
  Profiler profiler(backend, options({.wait = 1, .warmup = 1, .active = 2, .repeat = 2}));
  run(profiler, 20);
  EXPECT_TRUE(profiler.stop());
  const auto traces = folder.traces();
  ASSERT_EQ(traces.size(), 2U);
  EXPECT_THAT(traces[0].kernels(), ElementsAre("b2@2", "b3@3"));
  EXPECT_THAT(traces[1].kernels(), ElementsAre("b6@6", "b7@7"));
  EXPECT_EQ(traces[1].window(), "train 6,7");
  EXPECT_EQ(traces[1].facts.at("profsim.cycle"), "1");
}

TEST_F(Embedding, AKernelBelongsToTheStepThatLaunchedItHoweverLateItRuns) {
  Profiler profiler(backend, options({.warmup = 1, .active = 2}));
  for (const char* name : {"warm", "slow", "queued"}) {
    launch(name, 1'000'000);
    profiler.step();
  }
  profiler.stop();
  const WrittenTrace trace = folder.only_trace();
  EXPECT_THAT(trace.kernels(), ElementsAre("queued@2", "slow@1"));
  EXPECT_GT(trace.named("queued").start_ns, trace.named("ProfilerStep#2").end_ns);
}

TEST_F(Embedding, AnExceptionDeliversTheOpenWindowAsPartial) {
  const auto job = [&] {
    Profiler profiler(backend, options({.wait = 1, .active = 2}));
    run(profiler, 2);
    const auto range = profiler.range("doomed");
    launch("last");
    throw std::runtime_error("the batch failed");
  };
  EXPECT_THROW(job(), std::runtime_error);
  EXPECT_THAT(folder.windows(), ElementsAre("train 1,2 partial"));
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("b1@1", "last@2"));
}

TEST_F(Embedding, TheEmptyStepAfterALoopIsLeftOut) {
  {
    Profiler profiler(backend, options({.active = 2}));
    run(profiler, 3);
    gpu.synchronize();
  }
  EXPECT_THAT(folder.windows(), ElementsAre("train 0,1", "train 2 partial"));
  EXPECT_EQ(folder.traces()[1].of("cuda_runtime").size(), 1U);
}

TEST_F(Embedding, PhasesCountApartAndSanityIsNotRecorded) {
  Profiler profiler(backend, options({.wait = 1, .active = 2, .repeat = 1}));
  for (const auto& [phase, count] :
       {std::pair{Phase::sanity, 3}, {Phase::train, 2}, {Phase::val, 4}, {Phase::train, 2}}) {
    profiler.set_phase(phase);
    run(profiler, count);
  }
  EXPECT_TRUE(profiler.stop());
  EXPECT_THAT(folder.windows(), ElementsAre("train 1 partial", "val 1,2", "train 2 partial"));
  EXPECT_THAT(folder.traces()[1].kernels(), ElementsAre("b6@1", "b7@2"));
}

TEST_F(Embedding, ResumesFromAGivenStep) {
  Profiler profiler(backend, options({.wait = 8, .active = 2}));
  profiler.set_step(Phase::train, 1007);
  run(profiler, 4);
  EXPECT_EQ(profiler.step_number(Phase::train), 1011);
  profiler.stop();
  EXPECT_THAT(folder.only_trace().kernels(), ElementsAre("b1@1008", "b2@1009"));
  EXPECT_EQ(folder.only_trace().facts.at("profsim.cycle"), "100");
}

TEST_F(Embedding, TrainingGoesOnWhileATraceIsBeingHandled) {
  std::promise<void> trained;
  const auto training_ended = trained.get_future();
  std::vector<Profiler::Trace> handled;
  auto chosen = options({.active = 1});
  chosen.on_trace = [&](const Profiler::Trace& trace) {
    EXPECT_EQ(training_ended.wait_for(std::chrono::seconds(30)), std::future_status::ready);
    handled.push_back(trace);
  };
  Profiler profiler(backend, chosen);
  run(profiler, 3);
  trained.set_value();
  EXPECT_TRUE(profiler.stop());
  ASSERT_EQ(handled.size(), 3U);
  EXPECT_EQ(handled[2].path, folder.traces()[2].path);
  EXPECT_EQ(handled[2].first_step, 2);
}

TEST_F(Embedding, WindowsThatWaitForTheWriterStayUnderTheCapAndLossesAreReported) {
  std::promise<void> trained;
  const auto training_ended = trained.get_future();
  int lost_count = 0;
  auto chosen = options({.active = 1, .repeat = 200});
  chosen.memory_cap_bytes = 1 << 20;
  chosen.on_trace = [&](const Profiler::Trace&) { training_ended.wait(); };
  chosen.on_problem = [&](const Profiler::Problem& problem) {
    lost_count += problem.kind == Kind::device_failed;
  };
  Profiler profiler(backend, chosen);
  run(profiler, 200);
  trained.set_value();
  EXPECT_FALSE(profiler.stop());
  EXPECT_THAT(profiler.problems(), testing::Contains(problem(Kind::device_failed, "fill the memory cap")));
  EXPECT_EQ(folder.traces().size() + lost_count, 200U);
}

TEST_F(Embedding, AWindowOfMoreStepsThanFitKeepsTheFirstAndSaysSo) {
  auto chosen = options({.active = 30'000, .repeat = 1});
  chosen.memory_cap_bytes = 1 << 20;
  Profiler profiler(backend, chosen);
  run(profiler, 30'000);
  EXPECT_FALSE(profiler.stop());
  EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::trace_incomplete, "raise memory_cap_bytes")));
  const auto kernels = folder.only_trace().of("kernel");
  ASSERT_THAT(kernels, testing::Not(IsEmpty()));
  for (const Event& kernel : kernels) EXPECT_EQ(kernel.name, "b" + kernel.arguments.at("step"));
}

TEST_F(Embedding, HandlersThatThrowDoNotEndTheJob) {
  auto chosen = options({.active = 1});
  chosen.on_trace = [](const Profiler::Trace&) { throw std::runtime_error("upload failed"); };
  chosen.on_problem = [](const Profiler::Problem&) { throw 1; };
  Profiler profiler(backend, chosen);
  run(profiler, 2);
  EXPECT_FALSE(profiler.stop());
  EXPECT_THAT(profiler.problems(),
              ElementsAre(problem(Kind::handler_failed, "train step 0: on_trace threw: upload"),
                          problem(Kind::handler_failed, "train step 1")));
  EXPECT_EQ(folder.files().size(), 2U);
}

TEST_F(Embedding, MisuseIsReportedOnceAndIgnored) {
  Profiler profiler(backend, options({.active = 1}));
  run(profiler, 1);
  profiler.set_step(Phase::train, -1);
  profiler.set_phase(static_cast<Phase>(9));
  profiler.stop();
  run(profiler, 5);
  profiler.stop();
  EXPECT_THAT(profiler.problems(),
              ElementsAre(problem(Kind::misuse, "out of range"), problem(Kind::misuse, "unknown phase"),
                          problem(Kind::misuse, "after stop()"), problem(Kind::misuse, "called again")));
  EXPECT_THAT(folder.windows(), ElementsAre("train 0"));
}

TEST_F(Embedding, SaysWhyThereIsNoTrace) {
  Profiler too_short(backend, options({.wait = 5, .active = 1}));
  run(too_short, 3);
  EXPECT_FALSE(too_short.stop());
  EXPECT_THAT(too_short.problems(), ElementsAre(problem(Kind::nothing_recorded, "stopped at train step 3")));

  Profiler no_work(backend, options({.active = 2}));
  no_work.step();
  no_work.step();
  EXPECT_THAT(no_work.problems(), ElementsAre(problem(Kind::nothing_recorded, "train steps 0-1: no trace")));
  EXPECT_THAT(folder.files(), IsEmpty());
}

TEST_F(Embedding, BadOptionsAreRefusedByName) {
  const std::pair<Profiler::Options, const char*> cases[] = {{{.schedule = {.active = 0}}, "active"},
                                                             {{.folder = ""}, "folder"},
                                                             {{.rank = -1}, "rank"},
                                                             {{.rank = 2, .world_size = 2}, "world_size"},
                                                             {{.worker = "a/b"}, "worker"},
                                                             {{.memory_cap_bytes = 256}, "1 MiB"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { Profiler(backend, refused.first); },
                testing::ThrowsMessage<std::invalid_argument>(HasSubstr(refused.second)));
  }
}

}  // namespace
}  // namespace trace_reading
