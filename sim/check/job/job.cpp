#include "job/job.hpp"

#include "document/quoting.hpp"
#include "job/python_job.hpp"
#include "readers/python/python_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "document/parse.hpp"
#include "document/places.hpp"
#include "document/text_file.hpp"
#include "document/values.hpp"
#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/seen_options.hpp"
#include "job/launched_program.hpp"
#include "job/other_trainer.hpp"
#include "job/translate.hpp"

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

ParsedFile parse_source(const Source& source, const Dialect* forced, const ShellCommand& arguments) {
  if (source.text.size() > limits::document_bytes) {
    throw BadInput({source.origin.source, source.origin.line + 1, 1},
                   fmt::format("larger than the limit of {} MiB", limits::document_bytes >> 20));
  }
  if (!source.is_line) {
    ParsedFile file = parse_file(source.text, source.origin, forced, arguments);
    file.first_line = {source.text.substr(0, source.text.find('\n')),
                       {source.origin.source, source.origin.line + 1, 1}};
    return file;
  }
  Node tree = parse_json(source.text, source.origin);
  if (!tree.is_map()) throw BadInput(tree.position, "expected a map of keys, such as 'host: loop'");
  return {&scenario_dialect(), std::move(tree)};
}

bool is_dialect_of(const RegisteredHost& host, const Dialect* dialect) {
  return std::ranges::any_of(host.dialects, [dialect](const Dialect& own) { return &own == dialect; });
}

/// Null for no name, and for a host that has dialects by other names.
const Dialect* dialect_named(const std::string& name) {
  for (const Dialect* dialect : config_dialects()) {
    if (dialect->name == name) return dialect;
  }
  const RegisteredHost* host = find_host(name);
  return name.empty() || (host != nullptr && !host->dialects.empty()) ? nullptr : &scenario_dialect();
}

/// `--host` may name one of a host's dialects.
std::string host_of_choice(const std::string& choice) {
  for (const RegisteredHost& host : all_hosts()) {
    if (is_dialect_of(host, dialect_named(choice))) return std::string(host.name());
  }
  return choice;
}

Job job_of_other_trainer(Draft draft, const std::vector<Source>& sources) {
  draft.tree.position =
      sources.empty() ? Position::in("<command line>") : Position{sources.front().origin.source, 1, 1};
  return {.scenario = read_scenario(draft.tree), .document = draft.tree, .dialect = &scenario_dialect()};
}

/// What will be laid over the scenario, for a reader whose answer depends on it.
Node settings_of(const std::vector<ParsedFile>& files, const std::vector<Node>& overlays,
                 const std::string& host) {
  Node settings = Node::map();
  if (!host.empty()) settings.set("host", Node::string(host));
  for (const ParsedFile& file : files) {
    if (overlays_scenario(file)) overlay(settings, file.tree);
  }
  for (const Node& setting : overlays) overlay(settings, setting);
  return settings;
}

void require_scenario_files(const std::vector<ParsedFile>& files, const ShellCommand& arguments,
                            bool names_host) {
  if (files.empty() && (!names_host || !arguments.empty()))
    throw InputError(
        "give a script, a config or a scenario; or a trainer's flags after --; or --host, and the job's "
        "values with --set");
  if (!arguments.empty())
    throw BadInput(arguments.front().position, "a scenario takes no arguments after --; use --set");
}

/// A capture says which line of Python each value came from. What other files and settings gave stays theirs.
void follow_origins(Job& job) {
  const Node* origins = given(job.document, "origins");
  if (origins == nullptr) return;
  const Node* expect = job.document.find("expect");
  const std::string capture = origins->position.file();
  place_values(job.document, read_places(*origins), [&](const Node& node) {
    return &node == origins || &node == expect || node.position.file() != capture;
  });
  job.python.emplace();
  // The first release stored the job's whole command line there.
  if (job.scenario.description.starts_with("Captured from ")) job.scenario.description.clear();
}

/// Every report is made from the scenario and the notes, so none of them can then quote a URL's password.
void keep_credentials_out(Job& job) {
  for (std::string& note : job.notes) note = without_credentials(note);
  if (Node document = job.document; drop_credentials(document)) job.scenario = read_scenario(document);
}

}  // namespace

const Dialect& Job::fix_dialect() const {
  return is_dialect_of(host_of(scenario), dialect) ? *dialect : scenario_dialect();
}

std::vector<std::string> host_choices() {
  std::vector<std::string> choices;
  for (const RegisteredHost& host : all_hosts()) {
    choices.emplace_back(host.name());
    for (const Dialect& dialect : host.dialects) {
      if (dialect.name != host.name()) choices.emplace_back(dialect.name);
    }
  }
  return choices;
}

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

static Job load_config_job(const std::vector<Source>& sources, const std::vector<std::string>& settings,
                           const Launch& launch) {
  const Dialect* forced = dialect_named(launch.host);
  const ShellCommand arguments = argument_words(launch.arguments);
  std::vector<ParsedFile> files;
  files.reserve(sources.size());
  for (const Source& source : sources) files.push_back(parse_source(source, forced, arguments));
  std::vector<Node> overlays;
  overlays.reserve(settings.size());
  for (const std::string& setting : settings) overlays.push_back(parse_setting(setting));
  const bool host_is_set =
      std::ranges::any_of(overlays, [](const Node& node) { return node.find("host") != nullptr; });

  Job job{.dialect = forced != nullptr ? forced : &dialect_of(files, arguments, host_is_set)};
  const RegisteredHost* named = forced == nullptr ? find_host(launch.host) : nullptr;
  if (named != nullptr && !is_dialect_of(*named, job.dialect)) job.dialect = &named->dialects.front();
  // With no file and no flags, the settings are the whole job.
  if (!launch.host.empty() && (!files.empty() || arguments.empty()) &&
      std::ranges::all_of(files, overlays_scenario))
    job.dialect = &scenario_dialect();
  const bool is_scenario = job.dialect == &scenario_dialect();
  if (is_scenario) {
    if (std::optional<Draft> other =
            read_other_trainer(files, arguments, host_is_set || !launch.host.empty()))
      return job_of_other_trainer(std::move(*other), sources);
    require_scenario_files(files, arguments, host_is_set || !launch.host.empty());
    if (!launch.host.empty())
      overlays.insert(overlays.begin(), parse_setting("host=" + host_of_choice(launch.host)));
  }
  Draft draft = is_scenario
                    ? Draft{Node()}
                    : translate(*job.dialect, files, arguments, settings_of(files, overlays, launch.host));
  if (draft.is_of_other_trainer) return job_of_other_trainer(std::move(draft), sources);
  if (!is_scenario)
    draft.tree.position =
        sources.empty() ? Position::in("<command line>") : Position{sources.front().origin.source, 1, 1};
  job.document = std::move(draft.tree);
  job.notes = std::move(draft.notes);
  job.files = std::move(draft.files);
  job.mend = std::move(draft.mend);
  for (ParsedFile& file : files) {
    if (!is_scenario && !overlays_scenario(file)) continue;
    Draft own{std::move(file.tree)};
    read_seen_options(own);
    job.notes.insert(job.notes.end(), own.notes.begin(), own.notes.end());
    supply(job.document, std::move(own.tree));
  }
  for (Node& setting : overlays) supply(job.document, std::move(setting));
  if (sources.empty()) job.document.position = Position::in("<command line>");
  job.scenario = read_scenario(job.document);
  keep_credentials_out(job);
  follow_origins(job);
  if (draft.may_resume && job.document.find("resume_step") == nullptr && job.scenario.profiler.enabled) {
    job.notes.emplace_back(
        "this is for a fresh start, but the job resumes if it finds a checkpoint: try one with --set "
        "resume_step=N, or all with 'profsim sweep'");
  }
  return job;
}

Job load_job(const std::vector<Source>& sources, const std::vector<std::string>& settings,
             const Launch& launch) {
  const bool is_python = std::ranges::any_of(sources, &Source::is_python);
  if (const auto program =
          is_python || sources.empty() ? std::nullopt : program_launched_by(sources.front(), launch)) {
    std::vector<Source> followed = sources;
    followed.front() = {.origin = Position::in(program->file), .is_python = true};
    Job job = load_job(followed, settings, program->launch);
    job.notes.push_back(fmt::format("this is {} with the flags that {}:{} gives it", program->file,
                                    sources.front().origin.file(), program->line));
    return job;
  }
  Job job =
      is_python ? load_python_job(sources, settings, launch) : load_config_job(sources, settings, launch);
  if (job.python && !job.is_capture()) keep_credentials_out(job);
  const Patch* edits = StandIns::current();
  job.inputs =
      std::make_shared<JobInputs>(JobInputs{sources, settings, launch, edits != nullptr ? *edits : Patch{}});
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
