#include <gmock/gmock.h>

#include "sim/model/jobs.hpp"
#include "support/text.hpp"

namespace profsim {
namespace {

using support::replaced;
using testing::AllOf;
using testing::HasSubstr;

std::string refusal_of(const std::string& bytes, const std::vector<std::string>& settings = {}) {
  try {
    job_of(bytes, settings);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

const std::string clean_yaml =
    "host: loop\nprofiler:\n  schedule: {wait: 1, warmup: 1, active: 3}\n  handler: fixed_path\nloop:\n  "
    "steps: 1000\n";

TEST(Input, NamesThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "job.yaml:1:1: the file is empty"},
      {"# nothing\n", "job.yaml:1:1: the file is empty"},
      {"host: loop\nprofiler:\n  shedule: none\n",
       "job.yaml:3:3: unknown key 'shedule' in 'profiler'; did you mean 'schedule'?"},
      {"host: lightnig\n", "job.yaml:1:7: unknown value 'lightnig' for 'host'; did you mean 'lightning'?"},
      {"host: loop\nloop: {steps: 1}\nhost: script\n",
       "job.yaml:3:1: duplicate key 'host', first given on line 1"},
      {"{\"host\": \"loop\",\n \"loop\": {\"steps\": \"3\"}}",
       "job.yaml:2:20: 'steps' must be a whole number; found the quoted text '3'"},
      {"host: loop\nloop: {steps: 2.5}\n", "job.yaml:2:15: 'steps' must be a whole number; found '2.5'"},
      {"host: loop\nloop: {steps: true}\n", "job.yaml:2:15: 'steps' must be a whole number; found 'true'"},
      {"host: loop\nloop: {steps: -1}\n", "job.yaml:2:15: 'steps' must be 0 or more; found '-1'"},
      {"host: loop\nloop: {steps: 99999999999999999999}\n", "job.yaml:2:15: 'steps' is out of range"},
      {"host: loop\nloop: {steps: 1e400}\n", "job.yaml:2:15: 'steps' is out of range"},
      {"host: loop\nloop: {steps: 010}\n", "octal"},
      {"host: loop\nloop: {steps:3}\n", "put a space after the colon"},
      {"host: loop\nloop: {steps: !env N}\n", "found a value tagged '!env'"},
      {"host: loop\nloop:\n\tsteps: 3\n", "job.yaml:3:"},
      {"host: loop\nprofiler: {schedule: {wait: 1, active: 2}}\n",
       "the key 'warmup' is missing from 'schedule'"},
      {"host: loop\nprofiler: {schedule: {actions: []}}\n", "at least one action"},
      {"host: loop\nprofiler: {schedule: {actions: [NONE], wait: 1}}\n",
       "'wait' cannot stand beside 'actions'"},
      {"host: loop\nfaults: {raise_at: \"trian:3\"}\n", "one batch of train"},
      {"host: loop\nstack: {torch: latest}\n", "a version such as 2.5.1"},
      {"host: loop\nname: \"open\n", "not valid YAML"},
      {"host: loop\n---\nhost: loop\n", "job.yaml:3:1: a second document"},
      {"```yaml\nhost: loop\n```\n", "Markdown fence"},
      {"name:\u00A0x\nhost: loop\n", "line 1 has a no-break space"},
      {"name:\xA0x\nhost: loop\n", "line 1 has a no-break space"},
      {"host: caf\xE9", R"(unknown value 'caf\xe9')"},
      {"host: " + std::string(59, 'x') + "\u00E9", "xx...'"},
      {"{\n// why\n\"host\": \"loop\",\n\"loop\": {}}", "job.yaml:2:1: not valid JSON"},
      {"// why\n{\"host\": \"loop\",\n\"loop\": {}}", "begins with a // comment"},
      {"- host\n", "job.yaml:1:1: expected a map"},
      {"host: &a [*a]\n", "refers to the value that holds it"},
      {std::string("host: \0loop", 11), "not a text file"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(expected)) << text;
}

TEST(Input, RefusesWhatIsPastALimit) {
  EXPECT_THAT(refusal_of("host: " + std::string(500, '[') + std::string(500, ']')),
              HasSubstr("nested deeper"));
  EXPECT_THAT(refusal_of("{\"host\": " + std::string(100'000, '[')), HasSubstr("job.yaml:1:"));
  EXPECT_THAT(refusal_of("name: " + std::string(2'000'000, 'x')), HasSubstr("limit of 1 MiB"));
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    const std::string name = "a" + std::to_string(level);
    bomb.append(name).append(": &").append(name).append(" [");
    bomb.append(joined(std::vector(10, "*a" + std::to_string(level - 1)))).append("]\n");
  }
  EXPECT_THAT(refusal_of(bomb), AllOf(HasSubstr("job.yaml:5:"), HasSubstr("once aliases are expanded")));
  EXPECT_THAT(refusal_of(", ,"), HasSubstr("job.yaml:1:"));
}

TEST(Input, AFileAsPeopleSaveOrTypeItIsTheSameScenario) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean_yaml) utf16 += {letter, '\0'};
  const std::vector<std::string> variants{
      "\xEF\xBB\xBF" + clean_yaml,
      replaced(clean_yaml, "\n", "\r\n"),
      replaced(clean_yaml, "\n", "\r"),
      utf16,
      "# caf\xE9\n" + clean_yaml,
      "---\n" + clean_yaml + "...\n",
      replaced(replaced(clean_yaml, "host: loop", "host: Loop"), "fixed_path", "Fixed-Path"),
      replaced(clean_yaml, "1000", "1_000"),
      replaced(clean_yaml, "1000", "1e3"),
      replaced(clean_yaml, "{wait: 1, warmup: 1,", "{<<: {wait: &one 1, active: 9}, warmup: *one,"),
      R"({"host":	"loop", "loop": {"steps": 1000},
          "profiler": {"handler": "fixed_path", "schedule": {"wait": 1, "warmup": 1, "active": 3}}})",
  };
  for (const std::string& variant : variants)
    EXPECT_TRUE(job_of(variant).scenario == job_of(clean_yaml).scenario) << variant;
}

TEST(Input, VersionsAreReadAsTyped) {
  EXPECT_EQ(job_of("host: loop\nstack: {torch: 2.10}").scenario.stack.torch.text(), "2.10.0");
  EXPECT_EQ(job_of(R"({"host": "loop", "stack": {"torch": 2.10}})").scenario.stack.torch.text(), "2.10.0");
  EXPECT_EQ(job_of("host: loop\nstack: {torch: \"2.8.0+cu128\"}").scenario.stack.torch.text(), "2.8.0");
  EXPECT_EQ(job_of("host: loop\nstack: {torch: 2.10.0a0}").scenario.stack.torch.text(), "2.10.0");
}

TEST(Input, OneAndOnePointZeroDiffer) {
  const auto batch_count = [](const std::string& limit) {
    return check(job_of("host: lightning\ndata: {train: 9}\ntrainer: {max_epochs: 1}",
                        {"trainer.limit_train_batches=" + limit}))
        .result.batch_count();
  };
  EXPECT_EQ(batch_count("1"), 1);
  EXPECT_EQ(batch_count("1.0"), 9);
}

TEST(Input, SettingsOverrideAndAreNamedInErrors) {
  const Scenario scenario =
      job_of(clean_yaml, {"profiler.schedule.wait=7", "loop.then=[key_averages]"}).scenario;
  EXPECT_EQ(scenario.profiler.schedule.wait, 7);
  EXPECT_EQ(scenario.profiler.schedule.active, 3);
  EXPECT_EQ(loop_of(scenario).then, std::vector{Call::key_averages});
  EXPECT_THAT(refusal_of(clean_yaml, {"loop.stepz=1"}),
              AllOf(HasSubstr("--set loop.stepz=1"), HasSubstr("'steps'?")));
  EXPECT_THAT(refusal_of(clean_yaml, {"loop.steps"}), HasSubstr("expected KEY=VALUE"));
}

}  // namespace
}  // namespace profsim
