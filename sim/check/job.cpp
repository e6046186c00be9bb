#include "check/job.hpp"

#include "check/python_job.hpp"
#include "readers/python/python_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/translate.hpp"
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

ParsedFile parse_source(const Source& source, std::optional<Dialect> forced) {
  if (source.text.size() > limits::document_bytes) {
    throw BadInput({source.origin.source, source.origin.line + 1, 1},
                   fmt::format("larger than the limit of {} MiB", limits::document_bytes >> 20));
  }
  if (!source.is_line) return parse_file(source.text, source.origin, forced);
  Node tree = parse_json(source.text, source.origin);
  if (!tree.is_map()) throw BadInput(tree.position, "expected a map of keys, such as 'host: loop'");
  return {Dialect::scenario, std::move(tree)};
}

/// Empty for "lightning", which is either of two dialects.
std::optional<Dialect> dialect_named(const std::string& host) {
  if (host.empty() || host == "lightning") return std::nullopt;
  const auto* found = std::ranges::find(spellings_of<Dialect>, host);
  return found == spellings_of<Dialect>.end() ? Dialect::scenario
                                              : static_cast<Dialect>(found - spellings_of<Dialect>.begin());
}

ShellCommand words_after_dashes(const std::vector<std::string>& arguments) {
  ShellCommand command;
  for (const std::string& argument : arguments) {
    command.push_back({valid_utf8(argument), Position::in("-- " + valid_utf8(argument))});
  }
  return command;
}

void require_scenario_files(const std::vector<Source>& sources, const std::vector<ParsedFile>& files,
                            const ShellCommand& arguments) {
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (!files[index].tree.is_null()) continue;
    throw BadInput({sources[index].origin.source, 1, 1},
                   "no command in this script is seen to launch a trainer that profsim knows; give the job's "
                   "flags after -- in its place");
  }
  if (files.empty())
    throw InputError(
        "give a scenario or a config, or a trainer's flags after -- (with --host if they do not show whose)");
  if (!arguments.empty())
    throw BadInput(arguments.front().position, "a scenario takes no arguments after --; use --set");
}

}  // namespace

std::vector<Source> read_sources(const std::string& path, std::istream& standard_input) {
  const bool piped = path == "-";
  const Position origin = Position::in(piped ? "<stdin>" : path);
  if (has_python_name(path)) return {{.origin = origin, .is_python = true}};
  const bool named_lines = folded(std::filesystem::path(path).extension().string()) == ".jsonl";
  TextFile file = piped ? read_text(standard_input, origin, limits::jsonl_bytes)
                        : read_text(path, named_lines ? limits::jsonl_bytes : limits::document_bytes);
  if (named_lines || (piped && looks_like_json_lines(file.text, origin)))
    return split_lines(file.text, origin);
  const bool is_python = resembles_python(path, file.text);
  return {{.text = std::move(file.text), .origin = origin, .is_python = is_python}};
}

Job load_job(const std::vector<Source>& sources, const std::vector<std::string>& settings,
             const Launch& launch) {
  if (std::ranges::any_of(sources, &Source::is_python)) return load_python_job(sources, settings, launch);
  const std::optional<Dialect> forced = dialect_named(launch.host);
  std::vector<ParsedFile> files;
  files.reserve(sources.size());
  for (const Source& source : sources) files.push_back(parse_source(source, forced));
  std::vector<Node> overlays;
  overlays.reserve(settings.size());
  for (const std::string& setting : settings) overlays.push_back(parse_setting(setting));
  const ShellCommand arguments = words_after_dashes(launch.arguments);
  const bool host_is_set =
      std::ranges::any_of(overlays, [](const Node& node) { return node.find("host") != nullptr; });

  Job job{.dialect = forced.value_or(dialect_of(files, arguments, host_is_set))};
  if (launch.host == "lightning" && job.dialect != Dialect::hydra) job.dialect = Dialect::lightning_cli;
  if (!launch.host.empty() && !files.empty() && std::ranges::all_of(files, overlays_scenario))
    job.dialect = Dialect::scenario;
  const bool is_scenario = job.dialect == Dialect::scenario;
  if (is_scenario) {
    require_scenario_files(sources, files, arguments);
    if (!launch.host.empty()) overlays.insert(overlays.begin(), parse_setting("host=" + launch.host));
  }
  Draft draft = is_scenario ? Draft{Node()} : translate(job.dialect, files, arguments);
  if (!is_scenario)
    draft.tree.position =
        sources.empty() ? Position::in("<command line>") : Position{sources.front().origin.source, 1, 1};
  for (std::size_t index = 0; index < files.size() && job.dialect == Dialect::lightning_cli; ++index) {
    read_version_header(sources[index].text, sources[index].origin, draft);
  }
  job.document = std::move(draft.tree);
  job.notes = std::move(draft.notes);
  for (ParsedFile& file : files) {
    if (is_scenario || overlays_scenario(file)) supply(job.document, std::move(file.tree));
  }
  for (Node& setting : overlays) supply(job.document, std::move(setting));
  job.scenario = read_scenario(job.document);
  if (draft.may_resume && job.document.find("resume_step") == nullptr && job.scenario.profiler.enabled) {
    job.notes.emplace_back(
        "this is for a fresh start, but the job resumes if it finds a checkpoint: try one with --set "
        "resume_step=N, or all with 'profsim sweep'");
  }
  return job;
}

Job load_job_files(const std::vector<std::string>& paths, const std::vector<std::string>& settings,
                   std::istream& standard_input, const Launch& launch) {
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
  return load_job(sources, settings, launch);
}

}  // namespace profsim
