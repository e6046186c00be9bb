#include <gmock/gmock.h>
#include <rapidjson/document.h>
#include <rapidjson/schema.h>

#include <set>

#include "document/text_file.hpp"
#include "hosts/key_reference.hpp"
#include "jobs.hpp"
#include "profsim/sim.hpp"
#include "search/fuzz/any_job.hpp"

namespace profsim::search_tests {
namespace {

/// RapidJSON's validator, which shares no code with the scenario's reader.
class Schema {
 public:
  [[nodiscard]] bool accepts(const Node& tree) const {
    rapidjson::SchemaValidator validator(schema_);
    return parsed(tree).Accept(validator);
  }

 private:
  static rapidjson::Document parsed(const Node& tree) {
    rapidjson::Document document;
    document.Parse(to_json(tree).c_str());
    return document;
  }

  rapidjson::SchemaDocument schema_{parsed(scenario_schema())};
};

TEST(Keys, EachThatIsDrawnSurvivesWritingAndFitsTheSchema) {
  const Schema schema;
  const AnyJob cases(PolicyKind::upstream);
  std::set<std::pair<std::string_view, std::string>> seen;
  for (std::uint64_t index = 0; index < 5000; ++index) {
    Scenario scenario;
    cases.draw(Generator(1, index), scenario);
    bool has_new_key = false;
    for (const Key& key : host_of(scenario).drawn_keys) {
      if (!key.field->is_default(scenario)) has_new_key |= seen.emplace(host_name(scenario), key.path).second;
    }
    if (!has_new_key && index % 10 != 0) continue;
    ASSERT_TRUE(read_scenario(scenario_tree(scenario)) == scenario) << text_of(scenario);
    ASSERT_TRUE(schema.accepts(scenario_tree(scenario))) << text_of(scenario);
  }
  for (const RegisteredHost& host : all_hosts()) {
    for (const Key& key : host.own_keys) {
      if (key.options.fuzz.odds == Odds::never) continue;
      EXPECT_TRUE(seen.contains({host.name(), key.path})) << host.name() << " never draws " << key.path;
    }
  }
}

TEST(Keys, TheSchemaTakesEveryScenarioHereAndRefusesWhatTheReaderRefuses) {
  const Schema schema;
  for (const std::filesystem::path& path : find_scenarios(PROFSIM_SOURCE_DIR "/scenarios")) {
    if (path.extension() == ".yaml") {
      EXPECT_TRUE(schema.accepts(parse_yaml(read_text(path).text, {}))) << path;
    }
  }
  for (const char* text :
       {"{loop: {steps: 1}}", "{host: lop}", "{host: loop, loop: {step: 1}}",
        "{host: loop, loop: {steps: -1}}", "{host: loop, loop: {step_call: later}}",
        "{host: loop, profiler: {schedule: {wait: one}}}", "{host: loop, faults: {raise_at: 3}}",
        "{host: megatron, megatron: {profile_step_start: -1}}",
        "{host: script, script: [], profilers: {detail: {handlr: none}}}"}) {
    EXPECT_FALSE(schema.accepts(parse_yaml(text, {}))) << text;
    EXPECT_THROW(job(text), BadInput) << text;
  }
}

TEST(Keys, AScenarioKeepsAnotherHostsOnlyToReportThem) {
  Scenario scenario =
      job("{host: megatron, loop: {steps: 4}, data: {train: 9}, trainer: {max_steps: -1}, stack: {lightning: "
          "2.1}}");
  EXPECT_THAT(scenario.foreign_keys,
              testing::ElementsAre(ForeignKey{"loop.steps", "4"}, ForeignKey{"data.train", "9"}));
  EXPECT_TRUE(read_scenario(scenario_tree(scenario)) == scenario);
  scenario.foreign_keys.clear();
  EXPECT_TRUE(scenario == job("host: megatron"));
  EXPECT_THROW(job("{host: megatron, loop: {steps: many}}"), BadInput);
}

TEST(Hosts, NoPartCanBeLeftOut) {
  static_assert(!std::is_default_constructible_v<Required<bool>> &&
                !std::is_default_constructible_v<Required<Keys>>);
  const auto can_be_made_from = [](auto... parts) {
    return requires { Log{parts...}; };
  };
  EXPECT_TRUE(can_be_made_from("step", 1, true, true));
  EXPECT_FALSE(can_be_made_from("step", 1, true));
}

}  // namespace
}  // namespace profsim::search_tests
