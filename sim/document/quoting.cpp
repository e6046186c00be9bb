#include "document/quoting.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "document/spelling.hpp"

namespace profsim {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_identifier_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// `rest` is what follows "://". A password may hold a slash.
std::string shown_address(std::string_view rest) {
  const std::size_t at = rest.rfind('@');
  const bool has_user = at != nowhere && (rest.find(':') < at || at < rest.find('/'));
  const bool is_in_query = rest.find('?') < at && rest.find('/') < rest.find(':');
  std::string shown = has_user && !is_in_query ? "..." + std::string(rest.substr(at)) : std::string(rest);
  const std::size_t query = shown.find('?');
  return query == nowhere ? shown : shown.substr(0, query) + "?...";
}

/// The offset of the quote that closes a string whose content begins at `offset`.
std::size_t closing_quote(std::string_view line, std::size_t offset, std::string_view quote) {
  while (offset < line.size() && !line.substr(offset).starts_with(quote))
    offset += line[offset] == '\\' ? 2 : 1;
  return std::min(offset, line.size());
}

/// As in `config["steps"]`, `{"wait": 1}` and `getenv("STEPS")`.
bool is_key(std::string_view before, std::string_view content, std::string_view after) {
  if (!std::ranges::all_of(content, is_identifier_letter)) return false;
  if (before.ends_with('[')) return before.size() > 1 && is_identifier_letter(before[before.size() - 2]);
  const std::string_view lead = trimmed(before);
  return before.ends_with("getenv(") || before.ends_with("environ.get(") ||
         (after.starts_with(':') && (lead.empty() || lead.ends_with('{') || lead.ends_with(',')));
}

/// Where the code begins, in a line that may begin inside a string of several lines.
std::size_t start_of_code(std::string_view line) {
  for (const std::string_view quote : {R"(""")", "'''"}) {
    const std::size_t at = line.find(quote);
    if (at == nowhere || line.find(quote, at + quote.size()) != nowhere) continue;
    const std::size_t last = line.substr(0, at).find_last_not_of("fr ");
    if (last == nowhere || std::string_view("(=,[{").find(line[last]) == nowhere) return at + quote.size();
  }
  return 0;
}

}  // namespace

std::string without_credentials(std::string_view text) {
  constexpr std::string_view mark = "://";
  std::string shown;
  for (std::size_t at = 0; (at = text.find(mark)) != nowhere;) {
    const std::size_t first = at + mark.size();
    const std::size_t end = std::min(text.find_first_of(" \t\n\"'`", first), text.size());
    shown.append(text.substr(0, first)).append(shown_address(text.substr(first, end - first)));
    text.remove_prefix(end);
  }
  return shown.append(text);
}

bool drop_credentials(Node& tree) {
  const std::string text = std::exchange(tree.text, without_credentials(tree.text));
  bool had_any = text != tree.text;
  for (Node& item : tree.items) had_any |= drop_credentials(item);
  return had_any;
}

bool is_count_or_switch(std::string_view value) {
  constexpr std::size_t longest_count = 12;
  const std::string word = folded(value);
  return (value.size() <= longest_count && value.find_first_not_of("0123456789.,_-e") == nowhere) ||
         word == "true" || word == "false" || word == "null" || word == "none";
}

std::string shown_word(std::string_view word) {
  const std::size_t end = word.find_first_of("=$`");
  if (end == nowhere) return without_credentials(word);
  const std::string head = without_credentials(word.substr(0, end + 1));
  std::string_view rest = word.substr(end + 1);
  if (word[end] == '=') return head + std::string(is_count_or_switch(rest) ? rest : "...");
  const bool is_command = word[end] == '`' || rest.starts_with('(');
  const std::string_view opening = rest.substr(0, rest.starts_with('(') || rest.starts_with('{') ? 1 : 0);
  rest.remove_prefix(opening.size());
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(rest, is_identifier_letter) - rest.begin());
  const std::string_view tail = rest.substr(length);
  const bool is_bare = tail.find_first_not_of("@*[]})`") == nowhere;
  const std::string_view cut = is_command ? " ...)" : opening.empty() ? "..." : "...}";
  return head + std::string(opening) + std::string(rest.substr(0, length)) +
         std::string(is_bare ? tail : cut);
}

std::string shown_python(std::string_view line, const std::function<bool(std::string_view)>& may_show) {
  std::size_t offset = start_of_code(line);
  std::string shown = offset > 0 ? "..." + std::string(line.substr(offset - 3, 3)) : "";
  for (std::size_t open = 0; (open = line.find_first_of("\"'#", offset)) != nowhere;) {
    shown += line.substr(offset, open - offset);
    if (line[open] == '#') return shown.erase(shown.find_last_not_of(" \t") + 1);
    const std::string_view quote =
        line.substr(open, line.substr(open, 3) == std::string(3, line[open]) ? 3 : 1);
    const std::size_t first = open + quote.size();
    const std::size_t close = closing_quote(line, first, quote);
    const std::string_view content = line.substr(first, close - first);
    offset = std::min(close + quote.size(), line.size());
    const bool is_shown =
        content.empty() || is_key(line.substr(0, open), content, line.substr(offset)) || may_show(content);
    shown.append(quote)
        .append(is_shown ? without_credentials(content) : "...")
        .append(line.substr(close, offset - close));
  }
  return shown.append(line.substr(offset));
}

}  // namespace profsim
