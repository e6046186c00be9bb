#include "readers/edit/script_edit.hpp"

#include <algorithm>
#include <cctype>

#include "document/edit/text_scan.hpp"
#include "document/spelling.hpp"

namespace profsim {
namespace {

/// The text of a script's file, and where in it a word begins.
struct Site {
  std::string file;
  std::string text;
  std::size_t first = 0;
};

std::optional<Site> site_of(Patch& patch, const Word& word) {
  if (word.position.line == 0) return std::nullopt;
  Site site{word.position.file(), patch.file(word.position.file()).text()};
  site.first = offset_of(site.text, word.position);
  return site;
}

/// The end of the shell word that begins here. A quote that does not close on its line ends the string that
/// the word stands in, and so does any double quote `in_string`.
std::size_t end_of_word(std::string_view text, std::size_t offset, bool in_string = false) {
  for (int depth = 0; offset < text.size(); ++offset) {
    const char letter = text[offset];
    if (letter == '\\') {
      if (text.substr(offset + 1).starts_with('\n')) break;
      ++offset;
    } else if (letter == '"' || letter == '\'') {
      std::size_t close = offset + 1;
      while (close < text.size() && text[close] != letter && text[close] != '\n')
        close += letter == '"' && text[close] == '\\' ? 2 : 1;
      if (in_string || close >= text.size() || text[close] != letter) break;
      offset = close;
    } else if (letter == '(' || letter == '{') {
      ++depth;
    } else if (depth > 0) {
      depth -= letter == ')' || letter == '}' ? 1 : 0;
    } else if (std::string_view(" \t\n;|&<>)}").find(letter) != std::string_view::npos) {
      break;
    }
  }
  return std::min(offset, text.size());
}

std::size_t next_word(std::string_view text, std::size_t offset) {
  while (offset < text.size() &&
         (trimmed(text.substr(offset, 1)).empty() || text.substr(offset, 2) == "\\\n"))
    ++offset;
  return offset;
}

/// A word's position is that of its first letter, which may follow its own quote or that of a longer string.
std::vector<std::size_t> starts_of(const Site& site) {
  const bool follows_quote =
      site.first > 0 && (site.text[site.first - 1] == '"' || site.text[site.first - 1] == '\'');
  return follows_quote ? std::vector{site.first - 1, site.first} : std::vector{site.first};
}

/// Each stretch that `count` words from the site on may be written in.
std::vector<std::pair<std::size_t, std::size_t>> stretches_of(const Site& site, std::size_t count) {
  std::vector<std::pair<std::size_t, std::size_t>> stretches;
  for (const std::size_t first : starts_of(site)) {
    for (const bool in_string : {false, true}) {
      std::size_t end = first;
      for (std::size_t word = 0; word < count; ++word)
        end = end_of_word(site.text, next_word(site.text, end), in_string);
      if (end > first && std::ranges::count(stretches, std::pair(first, end)) == 0)
        stretches.emplace_back(first, end);
    }
  }
  return stretches;
}

std::string with_quotes_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == '"' ? "\\" : "") += letter;
  return escaped;
}

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// The variable that is assigned the text at `offset`, unless that is one of its flags.
std::string variable_holding(std::string_view text, std::size_t offset) {
  const std::string_view lead = text.substr(0, offset).substr(start_of_line(text, offset));
  const std::size_t end = lead.find('=');
  if (end == std::string_view::npos || lead.find("--") != std::string_view::npos) return "";
  const std::size_t name_end = end - (lead.substr(0, end).ends_with(':') ? 1 : 0);
  std::size_t first = name_end;
  while (first > 0 && is_name_letter(lead[first - 1])) --first;
  return first > 0 && lead[first - 1] == '.' ? "" : std::string(lead.substr(first, name_end - first));
}

/// Whether the text at `offset` is a variable's value that may reach more than one place. Not all of those
/// are arguments of a program: a folder's name, a redirection or a condition is not seen when the edit is
/// read back.
bool is_shared(const Patch& patch, const std::string& text, std::size_t offset, int depth = 0) {
  const std::string name = variable_holding(text, offset);
  if (name.empty()) return false;
  constexpr int longest_chain = 8;
  int use_count = 0;
  for (const EditedFile& file : patch.files) {
    const std::string other = file.text();
    for (std::size_t at = other.find(name); at != std::string::npos; at = other.find(name, at + 1)) {
      if ((at > 0 && (is_name_letter(other[at - 1]) || other[at - 1] == '.' || other[at - 1] == '-')) ||
          is_name_letter(other[at + name.size()]))
        continue;
      const std::size_t start = start_of_line(other, at);
      const std::string_view line =
          trimmed(std::string_view(other).substr(start, end_of_line(other, at) - start));
      // The program itself may read an exported variable.
      if (line.starts_with("export ") && other[at - 1] == ' ') return true;
      const bool only_prints =
          line.starts_with("echo ") && line.find_first_of(">|") == std::string_view::npos;
      const bool is_assignment =
          other[at + name.size()] == '=' || variable_holding(other, at) == name || line.starts_with(": ");
      if (only_prints || is_assignment || line.starts_with('#')) continue;
      if (++use_count > 1 || depth == longest_chain || is_shared(patch, other, at, depth + 1)) return true;
    }
  }
  return false;
}

/// The part of a word that changes, with enough around it to be found in the script.
void propose_in_place(const Patch& patch, const Site& site, const std::string& old, const std::string& text,
                      ScriptProposals& proposals) {
  const auto head = static_cast<std::size_t>(std::ranges::mismatch(old, text).in1 - old.begin());
  std::size_t tail = 0;
  while (head + tail < std::min(old.size(), text.size()) &&
         old[old.size() - 1 - tail] == text[text.size() - 1 - tail])
    ++tail;
  const std::size_t entry = head == 0 ? 0 : old.find_last_of(",{", head - 1) + 1;
  const std::size_t entry_end = std::min(old.find_first_of(",}", old.size() - tail), old.size());
  const std::size_t value = head == 0 ? 0 : old.rfind('=', head - 1) + 1;
  for (const auto& [first, kept] : {std::pair<std::size_t, std::size_t>(0, 0),
                                    {entry, old.size() - entry_end},
                                    {value, 0},
                                    {old.size() - tail, 0}}) {
    if (first > head) continue;
    const std::string before = old.substr(first, old.size() - kept - first);
    const std::string after = text.substr(first, text.size() - kept - first);
    for (const bool escapes : {false, true}) {
      const std::string written = escapes ? with_quotes_escaped(before) : before;
      const std::size_t at = site.text.find(written, site.first);
      const std::size_t limit = end_of_line(
          site.text, site.first + (old.starts_with('{') || old.ends_with('}') ? 2 * old.size() : 0));
      if (written.empty() || at >= limit) continue;
      if (is_shared(patch, site.text, at)) continue;
      proposals.push_back({site.file, spliced(site.text, at, at + written.size(),
                                              escapes ? with_quotes_escaped(after) : after)});
    }
  }
}

void propose_over(const Site& site, std::size_t first, std::size_t end, const std::string& text,
                  ScriptProposals& proposals) {
  // A variable of the user's is not replaced by a number.
  if (site.text.substr(first, end - first).find_first_of("$`") == std::string::npos)
    proposals.push_back({site.file, spliced(site.text, first, end, shell_word(text))});
}

/// What stands between the word at `offset` and the one before it, for one more word in the same layout.
std::string separator_at(std::string_view text, std::size_t offset) {
  const std::size_t line = start_of_line(text, offset);
  if (!begins_line(text, offset) || line == 0) return " ";
  return (text.substr(0, line).ends_with("\\\n") ? " \\\n" : "\n") + indent_at(text, offset);
}

}  // namespace

ScriptProposals propose_word(Patch& patch, const ShellCommand& command, std::size_t index,
                             const std::string& text) {
  ScriptProposals proposals;
  const Word& word = command[index];
  const std::optional<Site> site = site_of(patch, word);
  if (site) propose_in_place(patch, *site, word.text, text, proposals);
  // It would put the text of a variable in the place of its value.
  if (word.unresolved && text.find('$') != std::string::npos) return proposals;
  // A value that comes from a variable is placed there, so its use is found from the flag before it.
  if (const std::optional<Site> flag = index > 0 ? site_of(patch, command[index - 1]) : std::nullopt) {
    for (const auto& [first, end] : stretches_of(*flag, 1)) {
      const std::size_t value = next_word(flag->text, end);
      for (const bool in_string : {false, true})
        propose_over(*flag, value, end_of_word(flag->text, value, in_string), text, proposals);
    }
  }
  if (site && text.find('=') != std::string::npos) {
    for (const auto& [first, end] : stretches_of(*site, 1)) propose_over(*site, first, end, text, proposals);
  }
  return proposals;
}

ScriptProposals propose_removal(Patch& patch, const ShellCommand& command, std::size_t index,
                                std::size_t count) {
  ScriptProposals proposals;
  const std::optional<Site> site = site_of(patch, command[index]);
  if (!site) return proposals;
  const std::string& text = site->text;
  for (const auto& [first, end] : stretches_of(*site, count)) {
    const std::string_view rest = trimmed(std::string_view(text).substr(end, end_of_line(text, end) - end));
    const std::size_t line = start_of_line(text, first);
    const bool is_continued = separator_at(text, first).starts_with(" \\");
    const auto cut = [&](std::size_t from, std::size_t to) {
      proposals.push_back({site->file, spliced(text, from, to, "")});
    };
    if (begins_line(text, first) && (rest == "\\" || (rest.empty() && !is_continued)))
      cut(line, end_of_line(text, end) + 1);
    if (is_continued) cut(text.find_last_not_of(" \t", line - 3) + 1, end);
    if (!begins_line(text, first)) cut(text.find_last_not_of(" \t", first - 1) + 1, end);
    cut(first, std::min(text.find_first_not_of(" \t", end), text.size()));
  }
  return proposals;
}

ScriptProposals propose_insertion(Patch& patch, const ShellCommand& command, std::size_t index,
                                  const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back(shell_word(word));
  const std::string added = joined(quoted, " ");
  ScriptProposals proposals;
  // After the flag before it and that flag's values, which may be variables.
  std::size_t flag = index - 1;
  while (flag > 0 && !command[flag].text.starts_with('-') &&
         command[flag].text.find('=') == std::string::npos)
    --flag;
  for (const std::size_t from : {flag, index - 1}) {
    const std::optional<Site> site = site_of(patch, command[from]);
    if (!site) continue;
    for (const auto& [first, end] : stretches_of(*site, index - from))
      proposals.push_back({site->file, spliced(site->text, end, end,
                                               (from == 0 ? " " : separator_at(site->text, first)) + added)});
  }
  if (const std::optional<Site> site =
          index < command.size() ? site_of(patch, command[index]) : std::nullopt) {
    for (const std::size_t first : starts_of(*site))
      proposals.push_back(
          {site->file, spliced(site->text, first, first, added + separator_at(site->text, first))});
  }
  return proposals;
}

}  // namespace profsim
