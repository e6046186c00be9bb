#include "audit/event_stream.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>
#include <memory>

#include "document/spelling.hpp"
#include "document/text_file.hpp"

// simdjson wants a whole document, so the list of events is cut into pieces, each ending where one event
// does. A cut is guessed from the punctuation, and is known to be right once the piece parses: a cut inside a
// string or an event's arguments leaves a quote or a bracket open.
// RapidJSON's streaming reader needs no cuts, but an audit through it runs at 0.6 of this speed.
namespace profsim {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10;
/// The longest event, or run of keys outside the events. The parser needs up to 13 times this in memory.
constexpr std::size_t most_piece_bytes = std::size_t{6} << 20;
constexpr std::string_view blanks = " \t\r\n";
constexpr std::size_t not_found = std::string::npos;

std::string escape_within_json(unsigned char byte) { return "\\" + escaped_byte(byte); }

class PieceReader {
 public:
  PieceReader(gzFile file, TraceVisitor& visitor) : file_(file), visitor_(visitor) {}

  StreamEnd run() {
    read_block();
    if (pending_.starts_with("\xEF\xBB\xBF")) drop(3);
    const std::size_t first = pending_.find_first_not_of(blanks);
    if (first == not_found) return read_fault_.value_or(StreamEnd{FileState::cut_off, "the file is empty"});
    bare_list_ = pending_[first] == '[';
    if (bare_list_) drop(first + 1);
    while (!bare_list_ && !take_header()) {
      if (pending_.size() > most_piece_bytes || !read_block()) return without_events();
    }
    while (read_block(pending_.size())) {
      if (!take_events() && pending_.size() > most_piece_bytes) return damaged();
    }
    if (!read_fault_ && take_rest()) return {};
    while (take_events()) {
    }
    return read_fault_.value_or(ends_early(bare_list_ ? 1 : 2) ? cut_off() : damaged());
  }

 private:
  /// Reads more when much is pending, so that a long event is tried only a few times.
  bool read_block(std::size_t wanted = 0) {
    const std::size_t old_size = pending_.size();
    const std::size_t size = std::max(block_bytes, wanted / 2);
    pending_.resize(old_size + size);
    const int count = gzread(file_, pending_.data() + old_size, static_cast<unsigned>(size));
    pending_.resize(old_size + static_cast<std::size_t>(std::max(count, 0)));
    int code = Z_OK;
    gzerror(file_, &code);
    if (code == Z_BUF_ERROR) read_fault_ = {FileState::cut_off, "the gzip stream ends early"};
    if (code == Z_DATA_ERROR) read_fault_ = {FileState::damaged, "the gzip stream is corrupt"};
    if (code == Z_ERRNO)
      read_fault_ = {FileState::damaged, fmt::format("cannot read it: {}", std::strerror(errno))};
    return count > 0;
  }

  void drop(std::size_t count) {
    pending_.erase(0, count);
    offset_ += static_cast<std::int64_t>(count);
  }

  std::optional<simdjson::dom::element> parse(std::string_view before, std::size_t length,
                                              std::string_view after) {
    piece_.assign(before).append(pending_, 0, length).append(after);
    simdjson::dom::element root;
    piece_.reserve(piece_.size() + simdjson::SIMDJSON_PADDING);
    simdjson::error_code error = parser_.parse(piece_).get(root);
    // PyTorch writes the bytes of a name as they are, even if they are not UTF-8.
    if (error == simdjson::UTF8_ERROR)
      error = parser_.parse(replace_stray_bytes(piece_, escape_within_json)).get(root);
    return error == simdjson::SUCCESS ? std::optional(root) : std::nullopt;
  }

  bool take_header() {
    constexpr std::string_view key = "\"traceEvents\"";
    std::size_t at = 0;
    for (int attempt = 0; attempt < 8 && (at = pending_.find(key, at)) != not_found; ++attempt) {
      at += key.size();
      const std::size_t bracket = pending_.find_first_not_of(" \t\r\n:", at);
      if (bracket == not_found || pending_[bracket] != '[') continue;
      if (const auto root = parse("", bracket + 1, "]}")) {
        visitor_.header(root->get_object().value_unsafe());
        drop(bracket + 1);
        return true;
      }
    }
    return false;
  }

  /// The last comma before `end` that stands between a closing and an opening brace.
  [[nodiscard]] std::size_t last_cut_before(std::size_t end) const {
    for (std::size_t open = end;
         open > 0 && (open = pending_.rfind('{', open - 1)) != not_found && open > 1;) {
      const std::size_t comma = pending_.find_last_not_of(blanks, open - 1);
      if (comma == not_found || comma == 0 || pending_[comma] != ',') continue;
      const std::size_t close = pending_.find_last_not_of(blanks, comma - 1);
      if (close != not_found && pending_[close] == '}') return comma;
    }
    return not_found;
  }

  bool take_events() {
    for (std::size_t end = pending_.size(), retreat = 1; end > 0; retreat *= 2) {
      const std::size_t cut = last_cut_before(end);
      if (cut == not_found) break;
      if (const auto root = parse("[", cut, "]")) {
        visit_events(*root);
        drop(cut + 1);
        return true;
      }
      end = cut - std::min(cut, retreat);
    }
    return false;
  }

  bool take_rest() {
    const auto root = parse(bare_list_ ? "[" : R"({"traceEvents":[)", pending_.size(), "");
    if (!root) return false;
    visit_events(bare_list_ ? *root : (*root)["traceEvents"].value_unsafe());
    if (!bare_list_) visitor_.header(root->get_object().value_unsafe());
    return true;
  }

  void visit_events(simdjson::dom::element list) {
    const simdjson::dom::array events = list.get_array().value_unsafe();
    for (const simdjson::dom::element event : events) {
      if (event.is_object()) visitor_.event(event.get_object().value_unsafe());
    }
  }

  /// Whether what is left, which begins `depth` brackets deep, stops before they close.
  [[nodiscard]] bool ends_early(int depth) const {
    const std::size_t last = pending_.find_last_not_of(std::string_view(" \t\r\n\0", 5));
    const std::string_view rest = std::string_view(pending_).substr(0, last + 1);
    bool in_string = false;
    for (std::size_t index = 0; index < rest.size(); ++index) {
      const char letter = rest[index];
      if (in_string && letter == '\\') ++index;
      in_string ^= letter == '"';
      if (in_string && letter == '\n') return false;
      if (!in_string && (letter == '{' || letter == '[')) ++depth;
      if (!in_string && (letter == '}' || letter == ']')) --depth;
    }
    return depth > 0;
  }

  StreamEnd without_events() {
    if (read_fault_) return *read_fault_;
    const bool looks_like_trace = pending_.find("\"schemaVersion\"") != not_found;
    if (pending_.size() > most_piece_bytes ? !looks_like_trace : parse("", pending_.size(), "").has_value()) {
      return {looks_like_trace ? FileState::damaged : FileState::not_a_trace,
              "it has no list of traceEvents"};
    }
    return trimmed(pending_).starts_with('{') && ends_early(0) ? cut_off() : damaged();
  }

  [[nodiscard]] StreamEnd cut_off() const {
    return {FileState::cut_off,
            fmt::format("the JSON ends early, after {} bytes", grouped(offset_ + std::ssize(pending_)))};
  }
  [[nodiscard]] StreamEnd damaged() const {
    return {
        FileState::damaged,
        fmt::format("not valid JSON{} from byte {} on",
                    pending_.size() > most_piece_bytes ? ", or a value over 6 MiB," : "", grouped(offset_))};
  }

  gzFile file_;
  TraceVisitor& visitor_;
  simdjson::dom::parser parser_;
  std::string pending_;
  std::string piece_;
  std::int64_t offset_ = 0;
  bool bare_list_ = false;
  std::optional<StreamEnd> read_fault_;
};

}  // namespace

StreamEnd stream_trace(const std::filesystem::path& path, TraceVisitor& visitor) {
  // zlib passes a file that is not gzip through as it is.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) return {FileState::damaged, fmt::format("cannot open it: {}", std::strerror(errno))};
  gzbuffer(file.get(), 64 << 10);
  return PieceReader(file.get(), visitor).run();
}

}  // namespace profsim
