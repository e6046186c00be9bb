#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "document/parse.hpp"
#include "document/spelling.hpp"
#include "document/text_file.hpp"
#include "document/tree_builder.hpp"

namespace profsim {
namespace {

class YamlHandler : public YAML::EventHandler {
 public:
  explicit YamlHandler(Position origin) : origin_(std::move(origin)) {}

  [[nodiscard]] Position at(const YAML::Mark& mark) const {
    return {origin_.source, origin_.line + std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }
  Node take_root() { return builder_.take_root(); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(Node::Kind::null, mark, "?"), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw BadInput(at(mark), "this alias refers to the value that holds it");
    builder_.add_copy(found->second, at(mark));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Kind::scalar, mark, tag);
    node.text = value;
    node.quoted = tag == "!" || tag == "tag:yaml.org,2002:str";
    if (tag == "tag:yaml.org,2002:float" && value.find_first_of(".eE") == std::string::npos)
      node.text += ".0";
    add(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Kind::list, mark, tag), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Kind::map, mark, tag), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  [[nodiscard]] Node make(Node::Kind kind, const YAML::Mark& mark, const std::string& tag) const {
    static const std::set<std::string> plain_tags{"?",
                                                  "!",
                                                  "tag:yaml.org,2002:str",
                                                  "tag:yaml.org,2002:int",
                                                  "tag:yaml.org,2002:float",
                                                  "tag:yaml.org,2002:bool",
                                                  "tag:yaml.org,2002:seq",
                                                  "tag:yaml.org,2002:map"};
    return {.kind = kind, .tag = plain_tags.contains(tag) ? "" : tag, .position = at(mark)};
  }
  void open(Node collection, YAML::anchor_t anchor) {
    builder_.open(std::move(collection));
    open_anchors_.push_back(anchor);
  }
  void close() {
    const YAML::anchor_t anchor = open_anchors_.back();
    open_anchors_.pop_back();
    add(builder_.close(), anchor);
  }
  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      builder_.charge(node, node.position);
      anchored_[anchor] = node;
    }
    builder_.add(std::move(node));
  }

  Position origin_;
  TreeBuilder builder_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::map<YAML::anchor_t, Node> anchored_;
};

std::string explain_yaml_error(std::string_view text, const YAML::Exception& error) {
  std::size_t line_start = 0;
  for (int line = 0; line < error.mark.line; ++line) line_start = text.find('\n', line_start) + 1;
  const std::string_view line = text.substr(line_start, text.find('\n', line_start) - line_start);
  std::string cause = error.msg;
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    cause = "this line is indented with a tab; use spaces";
  } else if (line.starts_with("```")) {
    cause = "this is a Markdown fence; remove it";
  } else if (trimmed(text).starts_with("//")) {
    cause = "the file begins with a // comment, which neither YAML nor JSON has; remove it";
  } else if (const std::size_t at = std::min(text.find("\u00A0"), text.find(escaped_byte(0xA0)));
             at < line_start + line.size()) {
    const auto number = std::ranges::count(text.substr(0, at), '\n') + 1;
    cause +=
        "; line " + std::to_string(number) + " has a no-break space, which YAML does not take for a space";
  }
  return "not valid YAML: " + cause;
}

}  // namespace

Node parse_yaml(std::string_view text, const Position& origin) {
  // yaml-cpp takes the end of the input for the end of an open quote if a line break comes just before it.
  const std::string trimmed(text.substr(0, text.find_last_not_of(" \t\n") + 1));
  std::istringstream stream(trimmed);
  YamlHandler handler(origin);
  try {
    YAML::Parser parser(stream);
    Node root;
    // Bounded, since yaml-cpp finds empty documents without end in some broken input.
    for (int index = 0; parser.HandleNextDocument(handler); ++index) {
      Node document = handler.take_root();
      if (index == 16) throw BadInput(document.position, "not valid YAML: unexpected text");
      if (document.is_null()) continue;
      if (!root.is_null()) {
        throw BadInput(document.position,
                       "a second document begins here; check the indentation, or for several scenarios use "
                       "one file each or a .jsonl file");
      }
      root = std::move(document);
    }
    return root;
  } catch (const YAML::Exception& error) {
    throw BadInput(handler.at(error.mark), explain_yaml_error(valid_utf8(text), error));
  }
}

Node parse_document(std::string_view text, const Position& origin) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first != std::string_view::npos && text[first] == '{') {
    try {
      return parse_json(text, origin);
    } catch (const BadInput& json_error) {
      // It may be YAML's flow style. If it is neither, quoted keys say which of the two was meant.
      try {
        return parse_yaml(text, origin);
      } catch (const BadInput&) {
        if (text.find("\":") != std::string_view::npos) throw BadInput(json_error.position, json_error.cause);
        throw;
      }
    }
  }
  Node root = parse_yaml(text, origin);
  if (root.is_null()) throw BadInput({origin.source, origin.line + 1, 1}, "the file is empty");
  return root;
}

}  // namespace profsim
