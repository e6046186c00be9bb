#include <cstdlib>
#include <random>

#include "document/text_file.hpp"
#include "hosts/scenario_tree.hpp"
#include "sim/hosts/configs/checked.hpp"

namespace profsim::configs {
namespace {

std::string times(int count, const std::string& text) {
  std::string all;
  for (int index = 0; index < count; ++index) all += text;
  return all;
}

/// Lines in which each of `count` names is made from the one before it.
std::string chain(int count, const std::string& pattern) {
  std::string text;
  for (int index = 1; index <= count; ++index) {
    for (const char letter : pattern)
      text += letter == '#'   ? std::to_string(index)
              : letter == '@' ? std::to_string(index - 1)
                              : std::string(1, letter);
  }
  return text;
}

TEST(ConfigLimits, ACycleOrAnExplosionIsBadInput) {
  const std::string hydra = sample("hydra-repeat.yaml");
  EXPECT_THAT(refusal(replaced(hydra, "window: 3", "window: ${trainer.profiler.schedule.active}")),
              HasSubstr("cycle: 'window' -> 'active' -> 'window'"));
  EXPECT_THAT(refusal(hydra + "a: {b: '${a}'}"), HasSubstr("cycle"));
  EXPECT_THAT(refusal(hydra + "a: ${a.b}"), HasSubstr("cycle"));
  EXPECT_THAT(refusal(hydra + "k0: x\n" + chain(40, "k#: ${k@}${k@}\n")), HasSubstr("limit"));
  EXPECT_THAT(refusal(hydra + "k0: x\n" + chain(40, "k#: ['${k@}', '${k@}']\n")), HasSubstr("limit"));
  EXPECT_THAT(refusal(hydra + chain(5000, "k@: ${k#}\n")), HasSubstr("limit"));
  EXPECT_THAT(refusal(hydra + "a: " + times(5000, "${") + times(5000, "}")), HasSubstr("limit"));
  EXPECT_THAT(refusal("#!/bin/sh\nk0=x\n" + chain(40, "k#=$k@$k@\n")), HasSubstr("limit"));
  EXPECT_THAT(refusal("#!/bin/sh\n" + times(5000, "${a:-")), HasSubstr("limit"));
  EXPECT_THAT(refusal("#!/bin/sh\n" + times(5000, "if x; then\n")), HasSubstr("limit"));
  EXPECT_THAT(refusal("#!/bin/sh\n" + times(5000, "$((")), HasSubstr("file:2:"));
  EXPECT_THAT(refusal("[job]\n" + times(100'000, "a.") + "b = 1"), HasSubstr("limit"));
  EXPECT_THAT(refusal("[job]\na = " + times(5000, "[")), HasSubstr("nested"));
  EXPECT_THAT(refusal("#!/bin/sh\necho \"open"), HasSubstr("file:2:6: the script ends before"));
}

/// PROFSIM_FUZZ_CASES asks for a longer run.
TEST(ConfigLimits, ALetterWithAnAccentInATomlKeyIsBadInput) {
  EXPECT_THAT(refusal("[job]\nfr\u00e9q = 1\n"), HasSubstr("file:2:"));
}

TEST(ConfigLimits, MutatedFilesAreAnsweredOrRefused) {
  const Strings pieces{"${",
                       "}",
                       "$(",
                       "$((",
                       ")",
                       "(",
                       "\"",
                       "'",
                       "`",
                       "\\",
                       "\n",
                       "[",
                       "]",
                       "[@]",
                       ":-",
                       "+=",
                       "=",
                       ".",
                       "..",
                       "<<",
                       "&&",
                       ";;",
                       "if ",
                       "fi\n",
                       "{",
                       "#",
                       "--",
                       "-1",
                       "0",
                       "1e99",
                       "999999999999999",
                       "null",
                       "~",
                       "${trainer}",
                       "${.}",
                       "!x ",
                       ": ",
                       "\xC3\xA9"};
  const char* asked = std::getenv("PROFSIM_FUZZ_CASES");
  const int case_count = asked != nullptr ? std::stoi(asked) : 400;
  std::mt19937 random(1);
  for (const std::string file :
       {"megatron.sh", "hydra-repeat.yaml", "torchtitan.toml", "torchtune.yaml", "cli-schedule-name.yaml"}) {
    const std::string original = sample(file);
    int answered_count = 0;
    for (int index = 0; index < case_count; ++index) {
      std::string text = original;
      for (auto left = random() % 4 + 1; left > 0; --left) {
        const std::size_t place = random() % text.size();
        const std::size_t length = random() % 4;
        text.replace(place, length, pieces[random() % pieces.size()]);
      }
      try {
        Job job = job_of({valid_utf8(text)});
        if (const Node* steps = job.document.find_path("torchtitan.steps")) {
          set_path(job.document, "torchtitan.steps", Node::number(as_integer(*steps) % 1000));
          job.scenario = read_scenario(job.document);
        }
        check_tree(job, check(job));
        ++answered_count;
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), testing::StartsWith("file")) << text;
      }
    }
    EXPECT_GT(answered_count, case_count / 50) << file;
    EXPECT_LT(answered_count, case_count) << file;
  }
}

}  // namespace
}  // namespace profsim::configs
