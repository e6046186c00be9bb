// The files in tests/data/inputs, as users have them, each with its right answer in cases.json.
#include "document/emit.hpp"
#include "document/parse.hpp"
#include "sim/hosts/configs/checked.hpp"
#include "support/command.hpp"

namespace profsim::configs {
namespace {

const std::string users_folder = PROFSIM_SOURCE_DIR "/tests/data/inputs/";

Strings fields_of(const Node& map, std::string_view list, std::string_view key = "") {
  Strings fields;
  for (const Node& item : map.find(list) != nullptr ? map.find(list)->items : std::vector<Node>{}) {
    const Node& field = key.empty() ? item : *item.find(key);
    fields.push_back(field.is_scalar() ? field.text : to_flow(field));
  }
  return fields;
}

support::CommandRun check_case(const Node& each, const std::string& format) {
  Strings arguments{"check", "--format", format};
  for (const std::string& file : fields_of(each, "files")) arguments.push_back(users_folder + file);
  for (const std::string& argument : fields_of(each, "args")) arguments.push_back(argument);
  return support::run_profsim({}, arguments);
}

void expect_right_answer(const Node& each) {
  const Node& right = *each.find("right");
  const support::CommandRun run = check_case(each, "json");
  if (run.exit_code == 3 && each.find("or_cannot_tell") != nullptr) return;
  ASSERT_THAT(run.exit_code, testing::AnyOf(0, 1, right.find("exit") != nullptr ? 3 : 0))
      << run.err << run.out;
  Node result = parse_json(run.out, {});
  result.set("exit", Node::number(run.exit_code));
  for (const std::string_view key : {"exit", "error"}) {
    if (const Node* value = right.find(key)) {
      EXPECT_EQ(result.find(key)->text, value->text) << run.out;
    }
  }
  if (right.find("traces") != nullptr) {
    EXPECT_EQ(fields_of(result, "traces", "batches"), fields_of(right, "traces"));
  }
  if (const Node* path = right.find("path")) {
    EXPECT_THAT(fields_of(result, "files", "path"), Contains(HasSubstr(path->text)));
  }
  const Strings codes = fields_of(result, "findings", "code");
  EXPECT_THAT(codes, testing::IsSupersetOf(fields_of(right, "findings")));
  for (const std::string& code : fields_of(right, "no_findings")) EXPECT_THAT(codes, Not(Contains(code)));
  for (const std::string& phrase : fields_of(right, "unsaid")) {
    EXPECT_THAT(check_case(each, "text").out, Not(HasSubstr(phrase)));
  }
}

TEST(UsersFiles, GetTheirRightAnswers) {
  const Node cases = parse_json(support::contents_of(users_folder + "cases.json"), {});
  ASSERT_GE(cases.items.size(), 80U);
  for (const Node& each : cases.items) {
    SCOPED_TRACE(each.find_path("files.0")->text + ": " + each.find("about")->text);
    expect_right_answer(each);
  }
}

}  // namespace
}  // namespace profsim::configs
