#include "job/detect.hpp"

#include <algorithm>

#include "document/parse.hpp"
#include "document/values.hpp"
#include "hosts/registry.hpp"
#include "readers/hydra/search_path.hpp"
#include "readers/toml/parse_toml.hpp"
#include "readers/wandb.hpp"

namespace profsim {
namespace {

/// The dialect whose reader is surest of the input, if that claim is at least `least`.
template <class Ask, class Input>
const Dialect* surest(Ask ConfigReader::*ask, const Input& input, Claim least = Claim::weak) {
  const Dialect* found = nullptr;
  for (const Dialect* dialect : config_dialects()) {
    const Claim claim = ((*dialect->reader).*ask)(input);
    if (claim < least || (found != nullptr && claim == least)) continue;
    found = dialect;
    least = claim;
  }
  return found;
}

const Dialect* dialect_of_tree(const Node& tree) {
  const Node* host = tree.find("host");
  if (host != nullptr && find_host(folded(host->text)) != nullptr) return &scenario_dialect();
  return surest(&ConfigReader::claim_document, tree);
}

/// The first line that is neither blank nor a comment.
std::string_view first_statement(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) return trimmed(line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return {};
}

bool resembles_toml(std::string_view text) {
  const std::string_view line = first_statement(text);
  const std::size_t end =
      line.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-", line.starts_with('[') ? 1 : 0);
  if (end == std::string_view::npos || end < 2) return false;
  if (line.starts_with('[')) return line[end] == ']' && text.find('=') != std::string_view::npos;
  return line.substr(end).starts_with(" =") ||
         (line[end] == '=' && line.substr(0, end).find('.') != std::string_view::npos);
}

ParsedFile parse_script(std::string_view text, const Position& origin, const ShellCommand& arguments) {
  ParsedFile file{.script = read_script(text, origin, arguments)};
  for (const ShellCommand& command : file.script.commands) {
    if (file.dialect == nullptr) file.dialect = dialect_of(command);
  }
  return file;
}

/// A script with no first line or name to go by is known by the flags that it passes.
std::optional<ParsedFile> try_script(std::string_view text, const Position& origin,
                                     const ShellCommand& arguments) {
  if (origin.file().ends_with(".yaml") || origin.file().ends_with(".yml") || origin.file().ends_with(".json"))
    return std::nullopt;
  try {
    ParsedFile file = parse_script(text, origin, arguments);
    if (file.dialect != nullptr) return file;
  } catch (const BadInput&) {
    // Then it is no script, and the fault that YAML found stands.
  }
  return std::nullopt;
}

}  // namespace

ParsedFile parse_file(std::string_view text, const Position& origin, const Dialect* forced,
                      const ShellCommand& arguments) {
  const std::string name = folded(origin.file());
  if (forced != &scenario_dialect()) {
    if (name.ends_with(".toml") || resembles_toml(text)) {
      Node tree = parse_toml(text, origin);
      const Dialect* dialect = forced != nullptr ? forced : surest(&ConfigReader::claim_toml, tree);
      return {dialect, std::move(tree)};
    }
    const bool has_shebang =
        text.starts_with("#!") && text.substr(0, text.find('\n')).find("sh") != std::string_view::npos;
    if (has_shebang || std::ranges::any_of(words(".sh", ".bash", ".sbatch", ".slurm"),
                                           [&name](auto end) { return name.ends_with(end); })) {
      return parse_script(text, origin, arguments);
    }
  }
  Node tree;
  try {
    tree = without_wandb_wrappers(parse_document(text, origin));
  } catch (const BadInput&) {
    if (std::optional<ParsedFile> script = try_script(text, origin, arguments)) return std::move(*script);
    throw;
  }
  if (tree.find("host") == nullptr) hydra::keep_package_header(text, tree);
  const Dialect* dialect = tree.is_map() ? dialect_of_tree(tree) : nullptr;
  if (dialect == nullptr && !has_any(tree, {"trainer", "host"})) {
    if (std::optional<ParsedFile> script = try_script(text, origin, arguments)) return std::move(*script);
  }
  if (!tree.is_map()) throw BadInput(tree.position, "expected a map of keys, such as 'host: loop'");
  return {dialect, std::move(tree)};
}

const Dialect* dialect_of(const ShellCommand& command) {
  return surest(&ConfigReader::claim_command, command);
}

const Dialect* dialect_of_fragment(const Node& tree) {
  return surest(&ConfigReader::claim_document, tree, Claim::last_resort);
}

}  // namespace profsim
