#include <rapidcheck/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "simulated_job.hpp"
#include "trace/json_text.hpp"
#include "trace/trace_file.hpp"

namespace trace_reading {
namespace {

using profsim::recorder::GpuWork;
using testing::Contains;
using testing::MatchesRegex;
using testing::Pair;
using Traces = SimulatedJob;

std::string through_json(const std::string& text) {
  return parse_trace("{\"text\":" + profsim::recorder::json_string(text) + "}").facts.at("text");
}

TEST_F(Traces, HaveKinetosEventsAndProperties) {
  auto chosen = options({.active = 1});
  chosen.rank = 3;
  chosen.world_size = 8;
  Profiler profiler(backend, chosen);
  gpu.launch({.name = "_Z5saxpyifPfS_", .duration_ns = 1234, .block_count = 24, .threads_per_block = 128});
  gpu.launch({.name = "Memcpy HtoD (Pageable -> Device)",
              .kind = GpuWork::Kind::copy,
              .stream_index = 1,
              .duration_ns = 1000,
              .bytes = 2500});
  gpu.launch({.name = "Memset (Device)", .kind = GpuWork::Kind::memset, .bytes = 16});
  profiler.stop();

  const WrittenTrace trace = folder.only_trace();
  EXPECT_THAT(trace.text, HasSubstr(R"("rank": 3, "world_size": 8)"));
  EXPECT_EQ(trace.facts.at("deviceProperties.numSms"), "16");
  EXPECT_EQ(trace.facts.at("profsim.droppedRecords"), "0");
  const Event& kernel = trace.named("saxpy(int, float, float*, float*)");
  EXPECT_EQ(kernel.end_ns - kernel.start_ns, 1234);
  EXPECT_THAT(kernel.arguments, Contains(Pair("grid", "24,1,1")));
  EXPECT_THAT(kernel.arguments, Contains(Pair("block", "128,1,1")));
  EXPECT_THAT(kernel.arguments, Contains(Pair("blocks per SM", "1.500")));
  EXPECT_EQ(trace.of("gpu_memcpy").at(0).arguments.at("memory bandwidth (GB/s)"), "2.500");
  EXPECT_EQ(trace.of("gpu_memset").at(0).number("bytes"), 16);
  EXPECT_EQ(trace.named("cudaLaunchKernel").number("correlation"), kernel.number("correlation"));
  EXPECT_EQ(trace.of("ac2g").size(), 6U);
}

TEST_F(Traces, TheSimulatedDevicesQueuedKernelsOverlapAndMoreSoInAGraph) {
  Profiler profiler(backend, options({.active = 1}));
  launch("queued", 50'000);
  launch("next");
  gpu.synchronize();
  const std::array<profsim::recorder::SimulatedGpu::Work, 2> nodes{
      {{.name = "node", .duration_ns = 5000}, {.name = "last", .duration_ns = 5000}}};
  gpu.launch_graph(1, nodes);
  profiler.stop();
  const WrittenTrace trace = folder.only_trace();
  EXPECT_EQ(trace.kernels().size(), 4U);
  EXPECT_GT(trace.named("queued").number("clipped ns"), 10);
  EXPECT_GT(trace.named("node").number("clipped ns"), trace.named("queued").number("clipped ns"));
}

TEST_F(Traces, TheFormatCheckSeesFaults) {
  Profiler profiler(backend, options({.active = 1}));
  run(profiler, 1);
  profiler.stop();
  const auto faults_with = [text = folder.only_trace().text](const std::string& from, const std::string& to) {
    return format_faults(parse_trace(std::string(text).replace(text.find(from), from.size(), to)));
  };
  EXPECT_THAT(faults_with("\"rank\": ", "\"rank\":"), Contains(HasSubstr("rank")));
  EXPECT_THAT(faults_with("\"dur\":4.000", "\"dur\":400.000"), Contains(HasSubstr("overlaps")));
  EXPECT_THAT(faults_with("\"id\":1,", "\"id\":2,"), Contains(HasSubstr("pair up")));
  EXPECT_THAT(faults_with(",\"bp\":\"e\"", ""), Contains(HasSubstr("not bound")));
  EXPECT_THAT(faults_with("\"stream\":7", "\"stream\":8"), Contains(HasSubstr("track of its stream")));
  EXPECT_THAT(faults_with("ProfilerStep#0", "ProfilerStep#1"), Contains(HasSubstr("labels")));
}

TEST_F(Traces, AnyNameStaysText) {
  const std::string names[] = {
      "\"rank\": 7", "back\\slash\n\t",        std::string("a\0b", 3), "naïve 模型 🚀", "_Z is not mangled",
      "i",           std::string(300'000, '"')};
  Profiler profiler(backend, options({.active = 1}));
  for (const std::string& name : names) {
    const auto range = profiler.range(name);
    launch(name);
  }
  profiler.stop();
  const WrittenTrace trace = folder.only_trace();
  const auto kernels = trace.of("kernel");
  ASSERT_EQ(kernels.size(), std::size(names));
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    EXPECT_EQ(kernels[index].name, names[index]);
    EXPECT_EQ(trace.owner_of(kernels[index]), names[index]);
  }
}

TEST_F(Traces, BytesThatAreNotUtf8AreReplaced) {
  EXPECT_EQ(through_json("caf\xE9!"), "caf\uFFFD!");
  EXPECT_EQ(through_json("\xC0\xAF"), "\uFFFD\uFFFD");
  EXPECT_EQ(through_json("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(through_json("\xF4\x90\x80\x80"), "\uFFFD\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(through_json("\xE6\xA8"), "\uFFFD\uFFFD");
}

RC_GTEST_PROP(TraceNames, AnyBytesGiveValidJsonThatKeepsTheAscii, (const std::string& bytes)) {
  const auto ascii = [](std::string text) {
    std::erase_if(text, [](char byte) { return (byte & 0x80) != 0; });
    return text;
  };
  RC_ASSERT(ascii(through_json(bytes)) == ascii(bytes));
}

TEST_F(Traces, GzipHoldsTheSameTextAndNoFileReplacesAnother) {
  for (const bool gzip : {false, false, true}) {
    gpu = {};
    auto chosen = options({.active = 1});
    chosen.gzip = gzip;
    chosen.worker = "node";
    Profiler profiler(backend, chosen);
    for (int index = 0; index < 1000; ++index) launch("kernel");
  }
  const std::string stem = R"(node\.rank0\.[0-9]{19}\.train-0)";
  EXPECT_THAT(folder.files(), ElementsAre(MatchesRegex(stem + R"(\.pt\.trace\.json)"),
                                          MatchesRegex(stem + R"(\.pt\.trace\.json\.gz)"),
                                          MatchesRegex(stem + R"(_2\.pt\.trace\.json)")));
  const auto traces = folder.traces();
  EXPECT_TRUE(traces[0].text == traces[1].text && traces[0].text == traces[2].text);
}

TEST_F(Traces, RanksShareAFolderForEachWindow) {
  for (const int rank : {0, 1}) {
    auto chosen = options({.active = 2, .repeat = 2});
    chosen.rank = rank;
    chosen.folder_per_window = true;
    Profiler profiler(backend, chosen);
    run(profiler, 4);
  }
  EXPECT_THAT(folder.files(),
              ElementsAre(MatchesRegex("train-0/.*rank0.*"), MatchesRegex("train-0/.*rank1.*"),
                          MatchesRegex("train-2/.*rank0.*"), MatchesRegex("train-2/.*rank1.*")));
}

TEST_F(Traces, AFileTakesItsNameOnlyOnceItIsWhole) {
  profsim::recorder::TraceFile first(folder.path(), "same", false), second(folder.path(), "same", false);
  first.write("1");
  EXPECT_THAT(folder.files(), testing::Each(testing::EndsWith(".tmp")));
  EXPECT_NE(second.commit(), first.commit());
  EXPECT_THAT(folder.files(), ElementsAre("same.pt.trace.json", "same_2.pt.trace.json"));
}

// A limit on file size makes `write` fail part of the way through, as a full disk does.
TEST_F(Traces, AWriteThatFailsIsReportedAndLeavesNothing) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const bool gzip : {false, true}) {
    auto chosen = options({.active = 1});
    chosen.gzip = gzip;
    chosen.on_trace = [](const Profiler::Trace&) { ADD_FAILURE(); };
    Profiler profiler(backend, chosen);
    for (int index = 0; index < 1000; ++index) launch("kernel");
    setrlimit(RLIMIT_FSIZE, &small);
    const bool clean = profiler.stop();
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_FALSE(clean);
    EXPECT_THAT(profiler.problems(), ElementsAre(problem(Kind::write_failed, "File too large")));
    EXPECT_THAT(folder.files(), IsEmpty());
  }
  std::signal(SIGXFSZ, handler);
}

TEST_F(Traces, AFolderThatCannotBeMadeIsNamed) {
  auto chosen = options({.active = 1});
  chosen.folder = profsim::recorder::TraceFile(folder.path(), "file", false).commit() + "/traces";
  Profiler profiler(backend, chosen);
  run(profiler, 1);
  EXPECT_FALSE(profiler.stop());
  EXPECT_THAT(profiler.problems(),
              ElementsAre(problem(Kind::write_failed, chosen.folder + ": Not a directory")));
}

}  // namespace
}  // namespace trace_reading
