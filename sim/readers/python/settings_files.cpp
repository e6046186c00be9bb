#include "readers/python/settings_files.hpp"

#include "document/parse.hpp"
#include "document/text_file.hpp"
#include "document/values.hpp"
#include "readers/hydra/compose.hpp"
#include "readers/toml/parse_toml.hpp"

namespace profsim {
namespace {

std::optional<Node> config_asked_for(const Node& question) {
  if (const Node* path = question.find("read")) {
    const auto parse = path->text.ends_with(".toml") ? parse_toml : parse_document;
    return parse(read_text(path->text).text, Position::in(path->text));
  }
  std::vector<std::string> command{"python"};
  for (const Node& word : required(question, "compose").items) command.push_back(word.text);
  hydra::Composition composed = hydra::compose({}, argument_words(command));
  return composed.obstacles.empty() ? std::optional(std::move(composed.config)) : std::nullopt;
}

}  // namespace

Node marked_tree(const Node& tree) {
  if (!tree.tag.empty()) return Node::string("?");
  if (tree.is_list()) return list_of(tree.items, marked_tree);
  if (!tree.is_map()) return Node::string(tree.is_null() ? "=" : (tree.quoted ? "'" : "=") + tree.text);
  Node map = Node::map();
  for (const Node& item : tree.items) map.set(item.key, marked_tree(item));
  return map;
}

Node answer_about_settings(const Node& question) {
  Node answer = Node::map();
  try {
    if (const std::optional<Node> config = config_asked_for(question))
      answer.set("tree", marked_tree(*config));
  } catch (const BadInput&) {
    // The program's own parser may take what ours refuses, so its settings are simply not known.
  }
  return answer;
}

}  // namespace profsim
