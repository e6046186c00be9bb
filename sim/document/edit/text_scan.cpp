#include "document/edit/text_scan.hpp"

#include <algorithm>

#include "document/spelling.hpp"

namespace profsim {

std::size_t offset_of(std::string_view text, const Position& position) {
  std::size_t offset = 0;
  for (int line = 1; line < position.line; ++line) offset = end_of_line(text, offset) + 1;
  return std::min(offset + static_cast<std::size_t>(std::max(position.column, 1)) - 1, text.size());
}

std::size_t start_of_line(std::string_view text, std::size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::size_t end_of_line(std::string_view text, std::size_t offset) {
  return std::min(text.find('\n', offset), text.size());
}

std::string indent_at(std::string_view text, std::size_t offset) {
  const std::string_view line = text.substr(start_of_line(text, offset));
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

bool begins_line(std::string_view text, std::size_t offset) {
  return start_of_line(text, offset) + indent_at(text, offset).size() == offset;
}

std::string spliced(std::string_view text, std::size_t first, std::size_t end, std::string_view replacement) {
  return std::string(text.substr(0, first))
      .append(replacement)
      .append(text.substr(std::min(end, text.size())));
}

Scan scan_value(std::string_view text, std::size_t offset, bool in_brackets) {
  Scan found{offset};
  std::vector<std::string> comments;
  int depth = 0;
  for (; offset < text.size(); ++offset) {
    const char letter = text[offset];
    const char before = offset == 0 ? ' ' : text[offset - 1];
    if (is_one_of(letter, " \t\n")) continue;
    if (letter == '#' && is_one_of(before, " \t\n")) {
      comments.emplace_back(text.substr(offset, end_of_line(text, offset) - offset));
      offset = end_of_line(text, offset);
      continue;
    }
    if (in_brackets && depth == 0 && is_one_of(letter, ",]}")) break;
    if (is_one_of(letter, "\"'") && is_one_of(before, " \t\n[{,:='")) {
      while (++offset < text.size() && text[offset] != letter)
        offset += letter == '"' && text[offset] == '\\' ? 1 : 0;
    }
    depth += (is_one_of(letter, "[{") ? 1 : 0) - (is_one_of(letter, "]}") ? 1 : 0);
    found.end = std::min(offset + 1, text.size());
    found.comments.insert(found.comments.end(), comments.begin(), comments.end());
    comments.clear();
  }
  return found;
}

std::size_t end_of_entry(std::string_view text, const Position& key) {
  const auto indent = static_cast<std::size_t>(key.column) - 1;
  std::size_t end = end_of_line(text, offset_of(text, key));
  for (std::size_t start = end + 1; start < text.size(); start = end_of_line(text, start) + 1) {
    const std::string_view line = text.substr(start, end_of_line(text, start) - start);
    const std::string_view content = trimmed(line);
    if (content.empty() || content.starts_with('#')) continue;
    const std::size_t depth = line.find_first_not_of(' ');
    const bool continues = content.starts_with("- ") || content.starts_with(']') || content.starts_with('}');
    if (depth < indent || (depth == indent && !continues)) break;
    end = start + line.size();
  }
  return end;
}

}  // namespace profsim
