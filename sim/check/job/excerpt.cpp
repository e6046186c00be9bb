#include "job/excerpt.hpp"

#include <algorithm>

#include "document/edit/text_scan.hpp"
#include "document/parse.hpp"
#include "document/quoting.hpp"
#include "hosts/scenario_tree.hpp"
#include "readers/python/python_reader.hpp"

namespace profsim {
namespace {

std::string whole_line(const Job& job, const Position& position) {
  if (!job.inputs || position.line < 1) return "";
  const std::string name = position.file();
  const auto line_in = [&](std::string_view text, int line) {
    return code_in(name, text.substr(offset_of(text, {nullptr, line, 1})));
  };
  for (const Source& source : job.inputs->sources) {
    if (source.origin.file() == name && !source.text.empty())
      return line_in(source.text, position.line - source.origin.line);
  }
  try {
    return line_in(Patch{job.inputs->edits}.file(name).text(), position.line);
  } catch (const std::runtime_error&) {
    return "";  // a capture may name a file that is gone
  }
}

bool holds_text(const Node& tree, std::string_view text) {
  return (tree.is_scalar() && folded(tree.text) == folded(text)) ||
         std::ranges::any_of(tree.items, [text](const Node& item) { return holds_text(item, text); });
}

/// The stretches of a line between blanks, quotes and punctuation.
std::vector<std::string_view> tokens_of(std::string_view line) {
  constexpr std::string_view separators = " \t\"'=:,;{}[]()\\";
  std::vector<std::string_view> tokens;
  for (std::size_t first = 0;
       (first = line.find_first_not_of(separators, first)) != std::string_view::npos;) {
    tokens.push_back(line.substr(first, line.find_first_of(separators, first) - first));
    first += tokens.back().size();
  }
  return tokens;
}

/// Such as `step_call: never`, `--profile-step-end 12` or `schedule: ...`.
std::string entry_at(std::string_view line, std::size_t offset, const Node& known) {
  const std::vector<std::string_view> tokens = tokens_of(line);
  const auto start_of = [line](std::string_view token) {
    return static_cast<std::size_t>(token.data() - line.data());
  };
  const auto end_of = [&](std::string_view token) { return start_of(token) + token.size(); };
  const auto is_name = [&](std::string_view token) {
    const std::size_t next = line.find_first_not_of(" \"'", end_of(token));
    return token.starts_with("--") ||
           (next != std::string_view::npos && (line[next] == ':' || line[next] == '='));
  };
  auto name = std::ranges::find_if(tokens, [&](std::string_view token) { return end_of(token) > offset; });
  if (name != tokens.end() && name != tokens.begin() && !is_name(*name)) --name;
  if (name == tokens.end() || !is_name(*name)) return "";
  const auto value = name + 1;
  if (name->starts_with("--") && (value == tokens.end() || value->starts_with("--")))
    return std::string(*name);
  const std::size_t end = value != tokens.end() ? start_of(*value) : line.size();
  std::string joint(line.substr(end_of(*name), end - end_of(*name)));
  std::erase_if(joint, [](char letter) { return letter != ' ' && letter != ':' && letter != '='; });
  if (value == tokens.end()) return std::string(*name) + joint;
  return std::string(*name) + joint + std::string(holds_text(known, *value) ? *value : "...");
}

}  // namespace

std::string code_in(const std::string& file, std::string_view line) {
  line = line.substr(0, line.find_first_of("\r\n"));
  if (!folded(file).ends_with(".ipynb")) return std::string(line);
  line = trimmed(line);
  if (line.ends_with(',')) line.remove_suffix(1);
  try {
    const std::string text = parse_json(line, {}).text;
    return text.substr(0, text.find('\n'));
  } catch (const BadInput&) {
    return "";
  }
}

std::string source_line(const Job& job, const Position& position) {
  const std::string line = whole_line(job, position);
  if (line.empty()) return "";
  const Node known = scenario_tree(job.scenario);
  const auto is_program = [&](const Source& source) {
    return source.is_python && source.origin.file() == position.file();
  };
  if (has_python_name(position.file()) || std::ranges::any_of(job.inputs->sources, is_program))
    return shown_python(line, [&known](std::string_view text) { return holds_text(known, text); });
  if (position.text() == job.document.position.text()) return "";
  return entry_at(line, offset_of(line, {nullptr, 1, position.column}), known);
}

std::string shown_new_code(const Patch& patch, std::string_view lines) {
  // A notebook escapes its quotes and backslashes, so a string with those is not found as it is written.
  const auto is_new = [&patch](std::string_view text) {
    // The value that turns Lightning's profiler on is also a part of the file's imports.
    if (text == "pytorch") return true;
    return std::ranges::all_of(text,
                               [](char letter) {
                                 return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
                               }) &&
           std::ranges::none_of(patch.files, [text](const EditedFile& file) {
             return file.original_bytes().find(text) != std::string::npos;
           });
  };
  std::string shown;
  while (!lines.empty()) {
    const std::size_t end = std::min(lines.find('\n'), lines.size());
    shown.append(shown_python(lines.substr(0, end), is_new)).append(lines.substr(end, 1));
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
  return shown;
}

}  // namespace profsim
