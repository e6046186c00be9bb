#include "document/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "document/controls.hpp"
#include "document/quoting.hpp"
#include "document/text_file.hpp"

namespace profsim {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t row = 0; row <= from.size(); ++row) {
    for (std::size_t column = 0; column <= to.size(); ++column) {
      std::size_t& best = cost[row][column];
      best = row + column;
      if (row == 0 || column == 0) continue;
      best = std::min({cost[row - 1][column] + 1, cost[row][column - 1] + 1,
                       cost[row - 1][column - 1] + (from[row - 1] == to[column - 1] ? 0 : 1)});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1]) {
        best = std::min(best, cost[row - 2][column - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
  }
  return parts;
}

std::string folded(std::string_view word) {
  std::string result(trimmed(word));
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if (letter == '-' || letter == ' ') letter = '_';
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool high_control = shown.ends_with('\xC2') && byte < 0xa0;
    if (high_control) shown.pop_back();
    shown += byte < 0x20 || byte == 0x7f || high_control ? escaped_byte(byte) : std::string(1, letter);
    // CI runners take "##[" and "##vso[" for a command anywhere in a line, and "::" at its start.
    if (shown.ends_with("##[") || shown.ends_with("##vso[")) shown.insert(shown.size() - 1, "\\");
  }
  if (trimmed(shown).starts_with("::")) shown.insert(shown.find(':'), "\\");
  return escape_wide_controls(std::move(shown));
}

std::string in_quotes(std::string_view whole) {
  const std::string text = without_credentials(whole);
  constexpr std::size_t longest = 60;
  if (text.size() <= longest) return "'" + printable(text) + "'";
  std::size_t cut = longest;
  // Not inside a character, whose first bytes would show as stray ones.
  while (cut > longest - 3 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80) --cut;
  return "'" + printable(text.substr(0, cut)) + "...'";
}

std::optional<std::string_view> nearest_word(std::string_view word, Words known) {
  const std::string typed = folded(word.substr(0, 64));
  std::optional<std::string_view> nearest;
  std::size_t least = std::max<std::size_t>(1, typed.size() / 3) + 1;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(typed, folded(candidate));
    if (distance < least) std::tie(nearest, least) = std::pair(candidate, distance);
  }
  if (nearest || typed.size() < 3) return nearest;
  const auto extended = std::ranges::find_if(known, [&typed](std::string_view candidate) {
    return typed.starts_with(folded(candidate)) || folded(candidate).starts_with(typed);
  });
  return extended == known.end() ? std::nullopt : std::optional(*extended);
}

std::string suggest_word(std::string_view word, Words known) {
  const std::optional<std::string_view> nearest = nearest_word(word, known);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : "expected one of: " + joined(known);
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-./=:,+").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

std::string grouped(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > 3 + sign; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(std::int64_t count, std::string_view singular, std::string_view plural) {
  if (count != 1 && plural.empty()) return fmt::format("{} {}s", grouped(count), singular);
  return fmt::format("{} {}", grouped(count), count == 1 ? singular : plural);
}

}  // namespace profsim
