#include "scan/ignore_comments.hpp"

#include <algorithm>
#include <sstream>

#include "document/spelling.hpp"
#include "document/text_file.hpp"

namespace profsim {
namespace {

/// The names between the brackets, folded.
std::vector<std::string> ignored_on(std::string_view line) {
  constexpr std::string_view opening = "profsim:ignore[";
  std::string comment(line.substr(std::min(line.find('#'), line.size())));
  std::erase_if(comment, [](char letter) { return letter == ' ' || letter == '\t'; });
  const std::size_t start = comment.find(opening);
  const std::size_t end = comment.find(']', start);
  if (end == std::string::npos) return {};
  std::istringstream list(comment.substr(start + opening.size(), end - start - opening.size()));
  std::vector<std::string> names;
  for (std::string name; std::getline(list, name, ',');) names.push_back(folded(name));
  return names;
}

bool is_only_comment(std::string_view line) {
  // A notebook has each line in quotes.
  const std::size_t first = line.find_first_not_of(" \t\"");
  return first != std::string_view::npos && line[first] == '#';
}

std::vector<std::string> ignored_at(const Position& position) {
  std::error_code unreadable;
  // JSON has no comments, and a file of many jobs would be read again for each.
  if (position.line < 1 || folded(position.file()).ends_with(".jsonl") ||
      !std::filesystem::is_regular_file(position.file(), unreadable))
    return {};
  std::istringstream text(read_text(position.file(), limits::jsonl_bytes).text);
  std::string line;
  std::string above;
  for (int number = 1; number <= position.line && std::getline(text, line); ++number) {
    // A line that a backslash continues can hold no comment, so one above the whole command counts.
    if (number < position.line && !line.ends_with('\\')) above = line;
  }
  std::vector<std::string> names = ignored_on(line);
  if (!is_only_comment(above)) return names;
  for (std::string& name : ignored_on(above)) names.push_back(std::move(name));
  return names;
}

}  // namespace

void apply_ignore_comments(Check& check) {
  std::vector<Code> silenced;
  for (const Finding& finding : check.findings) {
    const std::vector<std::string> names = ignored_at(finding.position);
    const auto is_named = [&names](Code code) { return std::ranges::count(names, folded(name(code))) > 0; };
    if (is_named(finding.code)) silenced.push_back(finding.code);
    for (const Finding& effect : check.findings) {
      if (effect.caused_by == finding.code && (is_named(finding.code) || is_named(effect.code)))
        silenced.push_back(effect.code);
    }
  }
  check.ignore(silenced);
}

void silence_findings(Site& site, const std::vector<Code>& ignored) {
  Check check{.findings = std::move(site.findings)};
  apply_ignore_comments(check);
  check.ignore(ignored);
  site.findings = std::move(check.findings);
}

}  // namespace profsim
