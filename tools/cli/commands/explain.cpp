#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "document/emit.hpp"
#include "document/values.hpp"
#include "findings/explanations.hpp"

namespace profsim {
namespace {

struct ExplainFlags {
  std::string code;
  std::string format;
};

Node topic_node(const Topic& topic) {
  Node node = Node::map();
  node.set("code", Node::string(topic.code));
  node.set("level", Node::string(topic.level));
  node.set("summary", Node::string(topic.explanation.summary));
  node.set("cause", Node::string(topic.explanation.cause));
  node.set("fix", Node::string(topic.explanation.fix));
  return node;
}

std::string topic_text(const Topic& topic) {
  const Palette palette = output_palette();
  const Explanation& explanation = topic.explanation;
  std::string text = fmt::format("{} ({})\n\n{}", palette.paint(Ink::bold, topic.code), topic.level,
                                 wrapped("", explanation.summary, 0));
  if (explanation.cause.empty()) return text;
  return text + "\n" + wrapped("Why: ", explanation.cause, 2) + "\n" + wrapped("Fix: ", explanation.fix, 2);
}

Verdict run_explain(const ExplainFlags& flags) {
  const std::vector<Topic> topics = all_topics();
  if (flags.format == "markdown") {
    if (!flags.code.empty())
      throw InputError("--format markdown prints the table of all findings, so it takes no CODE");
    print(findings_table());
  } else if (flags.code.empty() && flags.format == "json") {
    print(to_json(list_of(topics, topic_node)) + "\n");
  } else if (flags.code.empty()) {
    for (const Topic& topic : topics)
      print(wrapped(fmt::format("{:<29}", topic.code), topic.explanation.summary, 29));
  } else {
    std::vector<std::string_view> codes(topics.size());
    std::ranges::transform(topics, codes.begin(), &Topic::code);
    Node asked = Node::string(flags.code);
    asked.key = "CODE";
    const Topic& topic = topics[as_choice(asked, codes)];
    print(flags.format == "json" ? to_json(topic_node(topic)) + "\n" : topic_text(topic));
  }
  return Verdict::passed;
}

const Subcommand explain_command("explain", "Give the long form of a finding, or list them all",
                                 [](Flags& flags) {
                                   const auto values = std::make_shared<ExplainFlags>();
                                   flags.positional("CODE", values->code, "Such as repeat-ignored", false);
                                   flags.format(values->format, {"text", "json", "markdown"});
                                   return Subcommand::Run([values] { return run_explain(*values); });
                                 });

}  // namespace
}  // namespace profsim
