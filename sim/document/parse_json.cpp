#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include "document/parse.hpp"
#include "document/tree_builder.hpp"

namespace profsim {
namespace {

class JsonHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonHandler> {
 public:
  JsonHandler(std::string_view text, const Position& origin)
      : text_(text), position_{origin.source, origin.line + 1, 1} {}

  /// Offsets must not decrease.
  Position at(std::size_t offset) {
    for (; offset_ < std::min(offset, text_.size()); ++offset_) {
      position_.line += text_[offset_] == '\n' ? 1 : 0;
      position_.column = text_[offset_] == '\n' ? 1 : position_.column + 1;
    }
    return position_;
  }
  Node take_root() { return builder_.take_root(); }

  bool Null() { return add({}); }
  bool Bool(bool value) { return add(Node::boolean(value)); }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return add(Node::plain({text, size}));
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return add(Node::string({text, size}));
  }
  bool StartObject() { return open(Node::map()); }
  bool StartArray() { return open(Node::list()); }
  bool EndObject(rapidjson::SizeType /*count*/) { return close(); }
  bool EndArray(rapidjson::SizeType /*count*/) { return close(); }

 private:
  /// RapidJSON does not say where a token began, so this walks the text in step with its events.
  Position next_token() {
    const std::size_t start = std::min(text_.find_first_not_of(" \t\n,:", token_end_), text_.size() - 1);
    token_end_ = start + 1;
    if (text_[start] == '"') {
      while (token_end_ < text_.size() && text_[token_end_] != '"') {
        token_end_ += text_[token_end_] == '\\' ? 2 : 1;
      }
      ++token_end_;
    } else if (std::string_view("{}[]").find(text_[start]) == std::string_view::npos) {
      token_end_ = text_.find_first_of(" \t\n,]}", start);
    }
    return at(start);
  }
  bool add(Node node) {
    node.position = next_token();
    builder_.add(std::move(node));
    return true;
  }
  bool open(Node node) {
    node.position = next_token();
    builder_.open(std::move(node));
    return true;
  }
  bool close() {
    next_token();
    builder_.add(builder_.close());
    return true;
  }

  std::string_view text_;
  Position position_;
  std::size_t offset_ = 0;
  std::size_t token_end_ = 0;
  TreeBuilder builder_;
};

}  // namespace

Node parse_json(std::string_view text, const Position& origin) {
  constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseTrailingCommasFlag |
                             rapidjson::kParseFullPrecisionFlag;
  JsonHandler handler(text, origin);
  rapidjson::MemoryStream stream(text.data(), text.size());
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, handler);
  if (result.IsError()) {
    throw BadInput(handler.at(result.Offset()),
                   std::string("not valid JSON: ") + rapidjson::GetParseError_En(result.Code()));
  }
  return handler.take_root();
}

}  // namespace profsim
