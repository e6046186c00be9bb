#include "config/detect.hpp"

#include <algorithm>

#include "config/command_line.hpp"
#include "config/toml/parse_toml.hpp"
#include "document/parse.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

bool holds_key(const Node& node, std::string_view key) {
  return std::ranges::any_of(node.items,
                             [key](const Node& item) { return item.key == key || holds_key(item, key); });
}

bool has_any(const Node& tree, std::initializer_list<std::string_view> paths) {
  return std::ranges::any_of(paths,
                             [&tree](std::string_view path) { return tree.find_path(path) != nullptr; });
}

std::optional<Dialect> dialect_of_tree(const Node& tree) {
  const Node* host = tree.find("host");
  if (host != nullptr && std::ranges::count(spellings_of<Host>, folded(host->text)) > 0)
    return Dialect::scenario;
  if (holds_key(tree, "_component_") ||
      has_any(tree, {"profiler.wait_steps", "profiler.warmup_steps", "profiler.active_steps",
                     "profiler.num_cycles"}) ||
      (has_any(tree, {"profiler.enabled"}) && has_any(tree, {"epochs"}))) {
    return Dialect::torchtune;
  }
  const Node* defaults = tree.find("defaults");
  if (holds_key(tree, "class_path") && !has_any(tree, {"trainer._target_", "trainer.profiler._target_"}))
    return Dialect::lightning_cli;
  if (holds_key(tree, "_target_") || (defaults != nullptr && defaults->is_list()) || has_any(tree, {"hydra"}))
    return Dialect::hydra;
  if (has_any(tree, {"profiling.enable_profiling"})) return Dialect::torchtitan;
  const bool dotted =
      std::ranges::any_of(tree.items, [](const Node& item) { return item.key.starts_with("trainer."); });
  if (host == nullptr && (dotted || has_any(tree, {"seed_everything", "fit.trainer", "validate.trainer",
                                                   "test.trainer", "predict.trainer"}))) {
    return Dialect::lightning_cli;
  }
  return std::nullopt;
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

ParsedFile parse_script(std::string_view text, const Position& origin) {
  ParsedFile file{.script = read_script(text, origin)};
  for (const ShellCommand& command : file.script) {
    if (!file.dialect) file.dialect = dialect_of(command);
  }
  return file;
}

/// A script with no first line or name to go by is known by the flags that it passes.
std::optional<ParsedFile> try_script(std::string_view text, const Position& origin) {
  if (origin.file().ends_with(".yaml") || origin.file().ends_with(".yml") || origin.file().ends_with(".json"))
    return std::nullopt;
  try {
    ParsedFile file = parse_script(text, origin);
    if (file.dialect) return file;
  } catch (const BadInput&) {
    // Then it is no script, and the fault that YAML found stands.
  }
  return std::nullopt;
}

}  // namespace

ParsedFile parse_file(std::string_view text, const Position& origin, std::optional<Dialect> forced) {
  const std::string name = folded(origin.file());
  if (forced != Dialect::scenario) {
    if (name.ends_with(".toml") || resembles_toml(text)) {
      ParsedFile file{Dialect::torchtitan, parse_toml(text, origin)};
      if (forced ||
          has_any(file.tree, {"profiling", "training", "job", "checkpoint", "validation", "parallelism"}))
        return file;
      throw BadInput({origin.source, 1, 1},
                     "this TOML has none of torchtitan's tables, such as [profiling] or [training]");
    }
    const bool has_shebang =
        text.starts_with("#!") && text.substr(0, text.find('\n')).find("sh") != std::string_view::npos;
    if (has_shebang || std::ranges::any_of(words(".sh", ".bash", ".sbatch", ".slurm"),
                                           [&name](auto end) { return name.ends_with(end); })) {
      return parse_script(text, origin);
    }
  }
  Node tree;
  try {
    tree = parse_document(text, origin);
  } catch (const BadInput&) {
    if (std::optional<ParsedFile> script = try_script(text, origin)) return std::move(*script);
    throw;
  }
  const std::optional<Dialect> dialect = tree.is_map() ? dialect_of_tree(tree) : std::nullopt;
  if (!dialect && !has_any(tree, {"trainer", "host"})) {
    if (std::optional<ParsedFile> script = try_script(text, origin)) return std::move(*script);
  }
  if (!tree.is_map()) throw BadInput(tree.position, "expected a map of keys, such as 'host: loop'");
  return {dialect, std::move(tree)};
}

bool has_scenario_keys(const Node& tree) {
  const auto counts_batches = [&tree](std::string_view path) {
    const Node* count = tree.find_path(path);
    return count != nullptr &&
           (count->is_list() || count->text.find_first_not_of("0123456789_") == std::string::npos) &&
           !count->is_map();
  };
  return has_any(tree, {"host", "stack", "loop", "script", "calls", "faults", "expect", "ranks",
                        "resume_epoch", "resume_step", "profiler.schedule", "profiler.policy", "torchtitan",
                        "torchtune", "megatron"}) ||
         std::ranges::any_of(words("data.train", "data.val", "data.test", "data.predict"), counts_batches);
}

}  // namespace profsim
