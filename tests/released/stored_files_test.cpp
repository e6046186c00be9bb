// make_files.sh had the release write the files that these tests read.
#include <gmock/gmock.h>

#include <set>

#include "document/emit.hpp"
#include "document/parse.hpp"
#include "findings/rule.hpp"
#include "hosts/scenario_tree.hpp"
#include "support/command.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

class StoredFiles : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* part : {"scenarios", "results", "traces"})
      fs::copy(fs::path(PROFSIM_SOURCE_DIR "/tests/released") / part, folder.path() / part,
               fs::copy_options::recursive);
  }

  [[nodiscard]] Node json_of(std::vector<std::string> command) const {
    command.insert(command.end(), {"--format", "json"});
    const support::CommandRun run = support::run_profsim(folder, command);
    EXPECT_LE(run.exit_code, 1) << run.err;
    return parse_json(run.out, {});
  }

  support::Scratch folder;
};

/// Today's answer may have more keys and other wording, but all else that was stored must be in it.
void expect_within(const Node& stored, const Node& today, const std::string& path) {
  static const std::set<std::string> wording{"message", "help", "notes"};
  ASSERT_EQ(stored.kind, today.kind) << path;
  if (wording.contains(stored.key)) return;
  // A change to the run is no longer a fix.
  if (stored.key == "fix" && to_json(stored).find("\"trainer.") != std::string::npos) return;
  EXPECT_EQ(stored.text, today.text) << path;
  if (stored.is_list()) {
    ASSERT_EQ(stored.items.size(), today.items.size()) << path << ": " << to_json(today);
  }
  for (std::size_t index = 0; index < stored.items.size(); ++index) {
    const Node& item = stored.items[index];
    const Node* counterpart = stored.is_list() ? &today.items[index] : today.find(item.key);
    const std::string item_path = path + "." + (stored.is_list() ? std::to_string(index) : item.key);
    ASSERT_NE(counterpart, nullptr) << item_path;
    expect_within(item, *counterpart, item_path);
  }
}

/// A later code stands beside the stored ones. Where it is their cause, the fix is now given with it.
void set_aside_later_codes(std::vector<Node>& stored, std::vector<Node>& today) {
  const auto is_later = [](const Node* code) {
    return code != nullptr && rule_of(as<Code>(*code)).since > 1;
  };
  const auto finding_of = [](std::vector<Node>& findings, const Node& code) {
    return std::ranges::find(findings, code.text,
                             [](const Node& finding) { return finding.find("code")->text; });
  };
  for (const Node& finding : today) {
    const auto old = finding_of(stored, *finding.find("code"));
    if (old == stored.end() || !is_later(finding.find("caused_by"))) continue;
    EXPECT_NE(finding_of(today, *finding.find("caused_by"))->find("fix"), nullptr);
    old->erase("fix");
    old->erase("caused_by");
  }
  std::erase_if(today, [&is_later](const Node& finding) { return is_later(finding.find("code")); });
}

TEST_F(StoredFiles, ScenariosStillPass) {
  const support::CommandRun run = support::run_profsim(folder, {"test", "scenarios"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, testing::HasSubstr("16 passed, 0 failed"));
}

TEST_F(StoredFiles, AnUpdateHoldsAScenarioToTheLaterCodes) {
  const std::string file = "scenarios/script-left-open.yaml";
  EXPECT_EQ(support::run_profsim(folder, {"test", "--update", file}).exit_code, 0);
  Node scenario = parse_yaml(folder.read(file), {});
  Node& codes = *scenario.find("expect")->find("findings");
  EXPECT_EQ(std::erase_if(codes.items, [](const Node& code) { return code.text == "never-stopped"; }), 1);
  EXPECT_EQ(support::run_profsim(folder, {"test", "-"}, to_yaml(scenario)).exit_code, 1);
}

TEST_F(StoredFiles, ResultsKeepEveryField) {
  int count = 0;
  for (const fs::path& stored : fs::directory_iterator(folder.path() / "results")) {
    Node result = parse_json(support::contents_of(stored), {});
    std::vector<std::string> command{"check", "scenarios/" + stored.stem().string()};
    // A scenario that pins no release follows the newest, which has moved on since.
    const std::string host = result.find_path("host.name")->text;
    if (host == "torchtitan" || host == "megatron")
      command.insert(command.end(),
                     {"--set", "stack." + host + "=" + result.find_path("host.version")->text});
    Node today = json_of(command);
    set_aside_later_codes(result.find("findings")->items, today.find("findings")->items);
    expect_within(result, today, stored.filename());
    ++count;
  }
  EXPECT_EQ(count, 16);
}

TEST_F(StoredFiles, TracesOpenWholeAndAreAsPredicted) {
  for (const std::string name : {"safe-phases", "lightning-repeat"}) {
    const std::string traces = "traces/" + name;
    expect_within(parse_json(folder.read(traces + ".audit"), {}), json_of({"audit", traces}), name);
    const Node compared = json_of({"audit", traces, "--against", "scenarios/" + name + ".yaml"});
    EXPECT_EQ(to_json(*compared.find("differences")), "[]") << name;
  }
}

}  // namespace
}  // namespace profsim
