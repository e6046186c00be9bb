#include "document/paragraph.hpp"

#include "document/spelling.hpp"

namespace profsim {
namespace {

/// In characters, leaving out colour codes.
std::size_t shown_width(std::string_view text) {
  std::size_t width = 0;
  bool in_code = false;
  for (const char letter : text) {
    in_code |= letter == '\x1b';
    if (!in_code && (static_cast<unsigned char>(letter) & 0xC0U) != 0x80) ++width;
    in_code &= letter != 'm';
  }
  return width;
}

}  // namespace

std::string wrapped(std::string_view head, std::string_view text, std::size_t indent) {
  const std::string clean = printable(text);
  std::string lines(head);
  std::size_t width = shown_width(head);
  bool line_has_word = false;
  for (std::size_t start = 0; start < clean.size();) {
    const std::string_view word = std::string_view(clean).substr(start, clean.find(' ', start) - start);
    start += word.size() + 1;
    if (line_has_word && width + 1 + shown_width(word) > page_width) {
      // Log readers such as GitHub's take a line that begins with "::" for a command.
      const std::string margin = std::string(indent, ' ') + (word.starts_with("::") ? "\\" : "");
      lines += "\n" + margin;
      width = margin.size();
    } else if (line_has_word) {
      lines += ' ';
      ++width;
    }
    lines += word;
    width += shown_width(word);
    line_has_word = true;
  }
  return lines + "\n";
}

}  // namespace profsim
