#include "document/emit.hpp"
#include "document/parse.hpp"
#include "hosts/scenario_tree.hpp"
#include "sim/hosts/configs/checked.hpp"
#include "support/command.hpp"

namespace profsim::configs {
namespace {

std::string as_windows_saves_it(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

Strings values_at(const Node& list, std::string_view key) {
  Strings values;
  for (const Node& item : list.items) values.push_back(to_flow(key.empty() ? item : *item.find(key)));
  return values;
}

support::CommandRun run_on(const std::string& name, Strings arguments, const std::string& command = "check") {
  arguments.insert(arguments.begin(), {command, files + name});
  return support::run_profsim({}, arguments);
}

TEST(ConfigCases, HoldAsFilesAndAsWindowsTextOnStandardInput) {
  const Node cases = parse_json(sample("cases.json"), {});
  ASSERT_EQ(cases.items.size(), 10U);
  for (const Node& each : cases.items) {
    const std::string file = each.find("file")->text;
    for (const std::string& path : {files + file, std::string("-")}) {
      SCOPED_TRACE(testing::Message() << file << " as " << path);
      Strings arguments{"check", path, "--format", "json"};
      for (const Node& setting : each.find("set")->items)
        arguments.insert(arguments.end(), {"--set", setting.text});
      const auto run = support::run_profsim({}, arguments, as_windows_saves_it(sample(file)));
      ASSERT_EQ(std::to_string(run.exit_code), each.find("exit")->text) << run.err;
      const Node result = parse_json(run.out, {});
      const Node* error = each.find("error");
      EXPECT_EQ(result.find("error")->text, error != nullptr ? error->text : Node().text);
      if (const Node* traces = each.find("traces")) {
        EXPECT_EQ(values_at(*result.find("traces"), "batches"), values_at(*traces, ""));
      }
      if (const Node* findings = each.find("findings")) {
        EXPECT_THAT(values_at(*result.find("findings"), "code"),
                    testing::IsSupersetOf(values_at(*findings, "")));
      }
    }
  }
}

TEST(ConfigCases, ComeToScenariosThatCanBeWrittenAndReadBack) {
  for (const Node& each : parse_json(sample("cases.json"), {}).items) {
    const Scenario scenario = job_of({sample(each.find("file")->text)}).scenario;
    EXPECT_EQ(job_of({to_yaml(scenario_tree(scenario))}).scenario, scenario) << each.find("file")->text;
  }
}

TEST(ConfigCommand, ShowsWhereEachValueCameFrom) {
  const auto run =
      run_on("torchtitan.toml", {"--show-config", "--set", "ranks=4", "--", "--training.steps=200"});
  EXPECT_THAT(run.out, testing::ContainsRegex("torchtitan.profile_freq = 100 +[^ ]*torchtitan.toml:6\n"));
  EXPECT_THAT(run.out, testing::ContainsRegex("torchtitan.profiler_warmup = 3 +default\n"));
  EXPECT_THAT(run.out, testing::ContainsRegex("torchtitan.steps = 200 +-- --training.steps=200\n"));
  EXPECT_THAT(run.out, testing::ContainsRegex("ranks = 4 +--set ranks=4\n"));
  EXPECT_THAT(run.out, HasSubstr("2 on each of 4 ranks: 8 files"));
}

TEST(ConfigCommand, AnswersInTheHostsTerms) {
  const auto fields = [](const std::string& file, const std::string& setting) {
    const Node result = parse_json(run_on(file, {"--format", "json", "--set", setting}).out, {});
    return joined(
        Strings{result.find_path("files.0.path")->text, result.find_path("files.0.logged_steps")->text,
                result.find_path("host.checked")->text},
        " ");
  };
  EXPECT_EQ(fields("torchtitan.toml", "resume_step=150"),
            "./outputs/profile_traces/iteration_200/rank<rank>_trace.json 200 replayed");
  EXPECT_EQ(fields("torchtitan.toml", "stack.torchtitan=main"),
            "./outputs/profiling/traces/iteration_100/rank<rank>_trace.json.gz 100 replayed");
  EXPECT_EQ(fields("torchtune.yaml", "data.train=100"),
            "runs/tune/profiles/iteration_10/r0-<date>.<time>.pt.trace.json.gz 9-10 replayed");
  EXPECT_EQ(fields("megatron.sh", "resume_step=6"),
            "logs/tb/../torch_profile/rank-<rank>.json.gz 16-17 replayed");
  EXPECT_EQ(fields("megatron.sh", "stack.megatron=0.16.1"),
            "logs/tb/<host>_<pid>.<time>.pt.trace.json 10-11 replayed");
  EXPECT_EQ(fields("hydra-repeat.yaml", "data.train=100"),
            "${hydra:runtime.output_dir}/${now:%H-%M}/"
            "fit-[Strategy]<strategy>.training_step.<time>.pt.trace.json 3-5 run");
}

TEST(ConfigCommand, IgnoreAndStrictDecideTheExitCode) {
  const auto exit_code = [](Strings flags) {
    flags.insert(flags.end(), {"--set", "data.train=100", "--strict"});
    return run_on("hydra-repeat.yaml", flags).exit_code;
  };
  EXPECT_EQ(exit_code({"--ignore", "repeat-ignored"}), 1);
  EXPECT_EQ(exit_code({"--ignore", "repeat-ignored", "--ignore", "ignored-argument"}), 0);
  EXPECT_EQ(exit_code({"--ignore", "repeat-ignored,ignored-argument"}), 0);
  EXPECT_EQ(exit_code({"--ignore", "repeat-ignord"}), 2);
  EXPECT_EQ(run_on("cli-default.yaml", {"--ignore", "job-fails"}).exit_code, 3);
}

TEST(ConfigCommand, NamesEveryMissingFact) {
  const std::string message = parse_json(run_on("cli-default.yaml", {"--format", "json"}).out, {})
                                  .find_path("cannot_tell.message")
                                  ->text;
  EXPECT_THAT(message, testing::AllOf(HasSubstr("--set data.train="), HasSubstr("--set data.val=")));
}

TEST(ConfigCommand, TakesFlagsAloneAndAForcedHost) {
  const auto exit_code = [](const Strings& arguments, const std::string& input = "") {
    return support::run_profsim({}, arguments, input).exit_code;
  };
  EXPECT_EQ(exit_code({"check", "--strict", "--", "--profile", "--use-pytorch-profiler", "--train-iters=20"}),
            0);
  EXPECT_EQ(exit_code({"check", "--", "--lr", "3"}), 2);
  EXPECT_EQ(exit_code({"check", "--host", "megatron", "--strict", "--", "--lr", "3"}), 1);
  EXPECT_EQ(exit_code({"check", "-"}, "epochs: 1\nbatch_size: 2\n"), 3);
  EXPECT_EQ(exit_code({"check", "-", "--host", "torchtune"}, "epochs: 1\nbatch_size: 2\n"), 0);
  EXPECT_EQ(exit_code({"check", "-", "--", "--lr", "3"}, "host: loop\nloop: {steps: 3}\n"), 2);
  EXPECT_EQ(exit_code({"check"}), 2);
}

TEST(ConfigCommand, SuggestAndSweepGiveJsonAndAVerdict) {
  const auto found = run_on("megatron.sh", {"--want", "step:15-17", "--format", "json"}, "suggest");
  EXPECT_EQ(found.exit_code, 0);
  EXPECT_EQ(to_flow(*parse_json(found.out, {}).find("schedule")),
            "{wait: 14, warmup: 1, active: 3, repeat: 1}");
  EXPECT_THAT(run_on("megatron.sh", {"--want", "train:14"}, "suggest").out,
              HasSubstr("megatron.sh:\n      --profile-step-start 15 --profile-step-end 16\n"));
  EXPECT_EQ(run_on("megatron.sh", {"--want", "train:500"}, "suggest").exit_code, 1);
  EXPECT_EQ(run_on("megatron.sh", {"--want", "500"}, "suggest").exit_code, 2);
  EXPECT_EQ(run_on("torchtune.yaml", {"--want", "train:5"}, "suggest").exit_code, 3);
  const auto swept = run_on("megatron.sh", {"--format", "json"}, "sweep");
  EXPECT_EQ(swept.exit_code, 1);
  EXPECT_EQ(parse_json(swept.out, {}).find_path("resumes.0.checkpoints.0")->text, "1-3");
  EXPECT_THAT(run_on("megatron.sh", {}, "sweep").out,
              HasSubstr("crashes: 3 checkpoints, at resume_step 1-3"));
}

}  // namespace
}  // namespace profsim::configs
