#include "document/emit.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "document/parse.hpp"

namespace profsim {
namespace {

TEST(Emit, QuotesWhatAReaderCouldTakeForAnotherType) {
  const std::string flow =
      R"({a: [1, -1, 1.0, true, null], b: ["1", "2.10", "true", "No", "null", "", "train:3", two words], c: {}})";
  EXPECT_EQ(to_flow(parse_yaml(flow, {})), flow);
}

TEST(Emit, KeepsShortValuesOnOneLine) {
  const Node map = parse_yaml("{a: {b: {c: 1}, d: []}, e: [{f: 1}]}", {});
  EXPECT_EQ(to_yaml(map, 2), "  a:\n    b: {c: 1}\n    d: []\n  e: [{f: 1}]\n");
  EXPECT_EQ(to_config_yaml(map), "a:\n  b:\n    c: 1\n  d: []\ne: [{f: 1}]\n");
}

RC_GTEST_PROP(Emit, AnyTextReadsBackAsItIsShown, (const std::string& key, const std::string& text)) {
  Node map = Node::map();
  map.set(key, Node::list()).push_back(Node::string(text));
  for (const std::string& yaml : {to_flow(map), to_yaml(map), to_config_yaml(map)})
    RC_ASSERT(to_json(parse_yaml(yaml, {})) == to_json(map));
}

}  // namespace
}  // namespace profsim
