#include "readers/hydra/primary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "document/spelling.hpp"
#include "document/text_file.hpp"
#include "readers/hydra/entry.hpp"
#include "readers/hydra/obstacle.hpp"
#include "readers/hydra/search_path.hpp"

namespace profsim::hydra {
namespace {

namespace fs = std::filesystem;

constexpr int most_folders_up = 4;
constexpr std::size_t most_candidates = 200;
constexpr std::uintmax_t most_candidate_bytes = 64 << 10;

/// The arguments of a decorator by name. One that is not a plain string has no value.
using Decorator = std::map<std::string, std::optional<std::string>, std::less<>>;

std::optional<std::string> string_literal(std::string_view text) {
  if (text.size() < 2 || (text.front() != '"' && text.front() != '\'')) return std::nullopt;
  if (text.find(text.front(), 1) != text.size() - 1 || text.find('\\') != std::string_view::npos)
    return std::nullopt;
  return std::string(text.substr(1, text.size() - 2));
}

/// `text` follows the opening bracket. Anything but a flat list of arguments gives none that has a value.
Decorator read_decorator(std::string_view text) {
  text = text.substr(0, text.find(')'));
  Decorator unknown{{"config_path", std::nullopt}, {"config_name", std::nullopt}};
  if (text.find_first_of("(*#[{") != std::string_view::npos) return unknown;
  constexpr auto in_order = words("config_path", "config_name", "version_base");
  Decorator arguments;
  for (std::size_t index = 0; !trimmed(text).empty(); ++index) {
    const std::string_view argument = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), argument.size() + 1));
    const std::size_t equals = argument.find('=');
    if (equals == std::string_view::npos && index >= in_order.size()) return unknown;
    const std::string name(equals == std::string_view::npos ? in_order.at(index)
                                                            : trimmed(argument.substr(0, equals)));
    arguments[name] = string_literal(trimmed(argument.substr(equals + 1)));
  }
  return arguments;
}

/// Those of the program's lines that begin `@hydra.main(`, or NeMo's `@hydra_runner(`, which takes the same.
std::vector<Decorator> hydra_decorators(const std::string& text) {
  std::vector<Decorator> found;
  for (std::size_t start = 0; start < text.size() && found.size() < 2;
       start = std::min(text.find('\n', start), text.size()) + 1) {
    const std::string_view line =
        trimmed(std::string_view(text).substr(start, text.find('\n', start) - start));
    if (line.starts_with("@hydra.main(") || line.starts_with("@hydra_runner("))
      found.push_back(read_decorator(std::string_view(text).substr(text.find('(', start) + 1)));
  }
  return found;
}

std::optional<std::string> settled_text(const Word& word) {
  return word.conditional || word.unresolved ? std::nullopt : std::optional(word.text);
}

fs::path folder_above(const fs::path& folder) {
  const fs::path above = (folder / "..").lexically_normal();
  return above == "." ? fs::path() : above;
}

/// How the config's defaults list names the group, if it has it.
std::optional<std::string> key_of_group(const fs::path& config, const std::string& group) {
  std::error_code ignored;
  if (fs::file_size(config, ignored) > most_candidate_bytes) return std::nullopt;
  try {
    std::vector<std::string> unused_notes;
    for (const Entry& entry : read_entries(ConfigFile(read_config(config, unused_notes)).defaults)) {
      if (entry.is_group && !entry.is_override && entry.group_path() == group) return entry.override_key();
    }
  } catch (const BadInput&) {
    // Then it is some other kind of YAML, and no part of this job.
  }
  return std::nullopt;
}

std::optional<fs::path> file_of_program(const ShellCommand& command, const std::optional<Word>& program) {
  if (!program || !settled_text(*program)) return std::nullopt;
  if (auto file = file_named_in(command, program->text); file || program->position.line == 0) return file;
  fs::path folder = fs::path(program->position.file()).parent_path();
  std::error_code ignored;
  for (int level = 0; level < 2 && !fs::exists(folder / program->text, ignored); ++level) {
    folder = folder_above(folder);
    if (fs::is_regular_file(folder / program->text, ignored)) return folder / program->text;
  }
  return std::nullopt;
}

std::string text_of_program(const std::optional<fs::path>& program) {
  try {
    return program ? read_text(*program).text : "";
  } catch (const BadInput&) {
    return "";
  }
}

}  // namespace

fs::path Primary::file() const { return folder / config_file_name(name); }

std::optional<fs::path> program_file(const ShellCommand& command) {
  return file_of_program(command, split_arguments(command).program);
}

std::string program_text(const ShellCommand& command) { return text_of_program(program_file(command)); }

bool runs_hydra(const ShellCommand& command) {
  const Arguments arguments = split_arguments(command);
  if (arguments.only_prints) return false;
  return arguments.config_name ||
         !hydra_decorators(text_of_program(file_of_program(command, arguments.program))).empty();
}

Primary launched_primary(const ShellCommand& command) {
  const Arguments arguments = split_arguments(command);
  const std::optional<fs::path> program = file_of_program(command, arguments.program);
  const std::vector<Decorator> decorators = hydra_decorators(text_of_program(program));
  const auto setting = [&](const std::optional<Word>& flag, std::string_view name) {
    if (flag || decorators.size() != 1) return flag ? settled_text(*flag) : std::nullopt;
    const auto found = decorators.front().find(name);
    return found != decorators.front().end() ? found->second : std::nullopt;
  };
  const std::optional<std::string> name = setting(arguments.config_name, "config_name");
  const std::optional<std::string> folder = setting(arguments.config_path, "config_path");
  const Position position = arguments.config_name ? arguments.config_name->position
                            : command.empty()     ? Position()
                                                  : command.front().position;
  // Hydra takes config_path from the program's folder, and then looks in --config-dir, from the current one.
  std::vector<fs::path> folders;
  if (folder)
    folders.push_back(arguments.program ? fs::path(arguments.program->text).parent_path() / *folder
                                        : fs::path(*folder));
  std::error_code ignored;
  if (name && folder && program) {
    const Primary primary{(program->parent_path() / *folder).lexically_normal(), *name};
    if (fs::is_regular_file(primary.file(), ignored)) return primary;
  }
  if (arguments.config_dir && settled_text(*arguments.config_dir))
    folders.emplace_back(arguments.config_dir->text);
  for (const fs::path& each : name ? folders : std::vector<fs::path>()) {
    std::optional<fs::path> file = file_named_in(command, Primary{each, *name}.file());
    if (!file) continue;
    for ([[maybe_unused]] const fs::path& part : fs::path(*name)) file = file->parent_path();
    return {*file, *name};
  }
  throw Obstacle{
      name && !folders.empty()
          ? fmt::format("the Hydra config {} is not there; give its file too",
                        in_quotes(Primary{folders.front(), *name}.file().lexically_normal().string()))
          : "the command does not show where its Hydra config is; give that file too",
      position};
}

std::vector<Membership> memberships_of(const fs::path& file) {
  std::vector<Membership> found;
  std::error_code ignored;
  fs::path named = fs::absolute(file, ignored).lexically_normal().parent_path();
  fs::path folder = file.parent_path();
  std::string group;
  for (int level = 0; level < most_folders_up && found.empty() && named.has_filename(); ++level) {
    group =
        group.empty() ? named.filename().string() : fmt::format("{}/{}", named.filename().string(), group);
    named = named.parent_path();
    folder = folder_above(folder);
    std::vector<fs::path> candidates = configs_in(folder);
    candidates.resize(std::min(candidates.size(), most_candidates));
    for (const fs::path& candidate : candidates) {
      // The choice may lie in a folder within its group's, as in `experiment=paper/large`.
      for (std::size_t slash = group.size(); slash != std::string::npos && slash > 0;
           slash = group.rfind('/', slash - 1)) {
        const std::optional<std::string> key = key_of_group(candidate, group.substr(0, slash));
        if (!key) continue;
        const fs::path name = file.extension() == ".yaml" ? file.stem() : file.filename();
        const fs::path option = fs::path(group.substr(std::min(slash + 1, group.size()))) / name;
        found.push_back({{folder, candidate.filename().string()}, *key, option.string()});
        break;
      }
    }
  }
  return found;
}

}  // namespace profsim::hydra
