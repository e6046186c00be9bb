#include "check/job.hpp"

#include <fmt/core.h>

#include "document/overlay.hpp"
#include "document/parse.hpp"
#include "document/text_file.hpp"
#include "scenario/scenario_tree.hpp"

namespace profsim {
namespace {

/// Standard input has no name to go by, so it is JSON Lines if its first line is a whole object with more
/// after.
bool looks_like_json_lines(std::string_view text, const Position& origin) {
  text = trimmed(text);
  const std::size_t end = text.find('\n');
  if (!text.starts_with('{') || end == std::string_view::npos || end > limits::document_bytes) return false;
  try {
    return parse_json(text.substr(0, end), origin).is_map() && !trimmed(text.substr(end)).starts_with('#');
  } catch (const BadInput&) {
    return false;
  }
}

std::vector<Source> split_lines(std::string_view text, const Position& origin) {
  std::vector<Source> lines;
  for (int index = 0; !text.empty(); ++index) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trimmed(line).empty()) lines.push_back({std::string(line), {origin.source, index}, true});
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  if (lines.empty()) throw BadInput({origin.source, 1, 1}, "the file is empty");
  return lines;
}

Node parse_source(const Source& source) {
  if (source.text.size() > limits::document_bytes) {
    throw BadInput({source.origin.source, source.origin.line + 1, 1},
                   fmt::format("larger than the limit of {} MiB", limits::document_bytes >> 20));
  }
  return source.is_line ? parse_json(source.text, source.origin) : parse_document(source.text, source.origin);
}

}  // namespace

std::vector<Source> read_sources(const std::string& path, std::istream& standard_input) {
  const bool piped = path == "-";
  const Position origin = Position::in(piped ? "<stdin>" : path);
  const bool named_lines = folded(std::filesystem::path(path).extension().string()) == ".jsonl";
  TextFile file = piped ? read_text(standard_input, origin, limits::jsonl_bytes)
                        : read_text(path, named_lines ? limits::jsonl_bytes : limits::document_bytes);
  if (named_lines || (piped && looks_like_json_lines(file.text, origin)))
    return split_lines(file.text, origin);
  return {{std::move(file.text), origin}};
}

Job load_job(const std::vector<Source>& sources, const std::vector<std::string>& settings) {
  Job job;
  for (const Source& source : sources) {
    Node document = parse_source(source);
    if (!document.is_map()) throw BadInput(document.position, "expected a map of keys, such as 'host: loop'");
    overlay(job.document, std::move(document));
  }
  for (const std::string& setting : settings) overlay(job.document, parse_setting(setting));
  job.scenario = read_scenario(job.document);
  return job;
}

Job load_job_files(const std::vector<std::string>& paths, const std::vector<std::string>& settings,
                   std::istream& standard_input) {
  std::vector<Source> sources;
  for (const std::string& path : paths) {
    std::vector<Source> documents = read_sources(path, standard_input);
    if (documents.size() > 1) {
      const Position& second = documents[1].origin;
      throw BadInput({second.source, second.line + 1, 1},
                     "a second scenario begins here, and only one is wanted");
    }
    sources.push_back(std::move(documents.front()));
  }
  return load_job(sources, settings);
}

}  // namespace profsim
