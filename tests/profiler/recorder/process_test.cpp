#include <atomic>
#include <cstdlib>
#include <future>
#include <optional>
#include <thread>

#include "recorder/record_log.hpp"
#include "simulated_job.hpp"
#include "trace_reading/child_process.hpp"

namespace trace_reading {
namespace {

using namespace std::chrono_literals;

class Processes : public SimulatedJob {
 protected:
  /// For a profiler whose writer is still busy with the first window when the job ends.
  [[nodiscard]] Profiler::Options slow_options() const {
    auto chosen = options({.active = 1});
    chosen.on_trace = [](const Profiler::Trace&) { std::this_thread::sleep_for(30ms); };
    return chosen;
  }
};

using Fork = Processes;
using Exit = Processes;

TEST_F(Fork, AChildCanDestroyAProfilerThatHasWrittenAWindow) {
  std::promise<void> written;
  auto chosen = options({.active = 1, .repeat = 1});
  chosen.on_trace = [&](const Profiler::Trace&) { written.set_value(); };
  std::optional<Profiler> profiler(std::in_place, backend, chosen);
  run(*profiler, 1);
  written.get_future().wait();
  std::this_thread::sleep_for(20ms);  // until the writer waits for more
  EXPECT_EQ(outcome_of_child([&] { profiler.reset(); }), "exit 0");
  EXPECT_TRUE(profiler->stop());
}

TEST_F(Fork, AChildForkedInsideAWindowWritesNothingAndCallsNoHandler) {
  auto chosen = options({.active = 3});
  chosen.on_problem = [](const Profiler::Problem&) { std::_Exit(9); };
  Profiler profiler(backend, chosen);
  run(profiler, 1);
  auto inherited = profiler.range("inherited");
  EXPECT_EQ(outcome_of_child([&] {
              inherited.end();
              const bool takes_ranges = static_cast<bool>(profiler.range("child"));
              run(profiler, 5);
              profiler.set_phase(Phase::val);
              profiler.set_step(Phase::val, -1);
              const bool clean = profiler.stop() && profiler.problems().empty();
              if (takes_ranges || profiler.available() || !clean) std::_Exit(1);
            }),
            "exit 0");
  EXPECT_THAT(folder.files(), IsEmpty());
  inherited.end();
  run(profiler, 2);
  EXPECT_TRUE(profiler.stop());
  EXPECT_THAT(folder.windows(), ElementsAre("train 0,1,2"));
}

TEST_F(Fork, AChildTakesNoLockThatAnotherThreadHeld) {
  struct LogKeeper : profsim::recorder::Collector {
    explicit LogKeeper(std::shared_ptr<profsim::recorder::RecordLog>& target) : log(target) {}
    void start(const std::shared_ptr<profsim::recorder::RecordLog>& given) override { log = given; }
    std::shared_ptr<profsim::recorder::RecordLog>& log;
  };
  std::shared_ptr<profsim::recorder::RecordLog> log;
  Profiler profiler({[&](std::size_t) { return std::make_unique<LogKeeper>(log); }}, options({.active = 1}));
  auto inherited = profiler.range("inherited");
  // Comparing a long text keeps the log's lock nearly all of the time, and allocates nothing.
  const std::string long_text(4 << 20, 'x');
  log->warn(long_text);
  std::atomic<int> round_count = 0;
  std::jthread busy([&](const std::stop_token& token) {
    for (; !token.stop_requested(); ++round_count) log->warn(long_text);
  });
  while (round_count == 0) std::this_thread::yield();
  for (int attempt = 0; attempt < 3; ++attempt) {
    ASSERT_EQ(outcome_of_child([&] {
                profiler.range("load").end();
                inherited.end();
              }),
              "exit 0");
  }
}

TEST_F(Fork, AChildCanHaveAProfilerOfItsOwn) {
  Profiler parents(profsim::host_backend(), options({.wait = 5}));
  EXPECT_EQ(outcome_of_child([&] {
              Profiler own(backend, slow_options());
              run(own, 2);
              std::exit(0);
            }),
            "exit 0");
  EXPECT_THAT(folder.windows(), ElementsAre("train 0", "train 1"));
}

TEST_F(Exit, FinishedWindowsReachTheDiskWithoutStop) {
  for (const auto leave : {+[] { std::exit(7); }, +[] { std::quick_exit(7); }}) {
    const TraceScratch own_folder;
    EXPECT_EQ(outcome_of_child([&] {
                auto chosen = slow_options();
                chosen.folder = own_folder.path();
                Profiler profiler(backend, chosen);
                run(profiler, 3);
                leave();
              }),
              "exit 7");
    EXPECT_THAT(own_folder.windows(), ElementsAre("train 0", "train 1", "train 2"));
  }
}

TEST_F(Exit, AProfilerThatIsDestroyedAtExitStillDeliversItsOpenWindow) {
  EXPECT_EQ(outcome_of_child([&] {
              static std::optional<Profiler> profiler;
              profiler.emplace(backend, slow_options());
              run(*profiler, 2);
              launch("last");
            }),
            "exit 0");
  EXPECT_THAT(folder.windows(), ElementsAre("train 0", "train 1", "train 2"));
}

TEST_F(Exit, MayBeCalledByOnTrace) {
  EXPECT_EQ(outcome_of_child([&] {
              std::promise<void> trained;
              auto chosen = options({.active = 1, .repeat = 3});
              chosen.on_trace = [&](const Profiler::Trace&) {
                trained.get_future().wait();
                std::exit(7);
              };
              static Profiler profiler(backend, chosen);
              run(profiler, 3);
              trained.set_value();
              std::this_thread::sleep_for(1h);
            }),
            "exit 7");
  EXPECT_THAT(folder.windows(), ElementsAre("train 0", "train 1", "train 2"));
}

TEST_F(Exit, MayBeCalledByOnProblemWhileTheWriterHasAProblemToReport) {
  EXPECT_EQ(outcome_of_child([&] {
              std::atomic<bool> exiting = false;
              auto chosen = options({.active = 1});
              chosen.on_trace = [&](const Profiler::Trace&) {
                while (!exiting) std::this_thread::yield();
                throw std::runtime_error("as the test asked");
              };
              chosen.on_problem = [&](const Profiler::Problem&) {
                exiting = true;
                std::exit(7);
              };
              Profiler profiler(backend, chosen);
              run(profiler, 2);
              profiler.set_step(Phase::train, -1);
            }),
            "exit 7");
  EXPECT_THAT(folder.windows(), ElementsAre("train 0", "train 1"));
}

}  // namespace
}  // namespace trace_reading
