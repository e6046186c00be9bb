// How vLLM's parser makes one map of `--profiler-config`, its dotted flags and a `--config` file.
#include <fmt/format.h>

#include <cmath>

#include "document/parse.hpp"
#include "document/quoting.hpp"
#include "document/values.hpp"
#include "hosts/vllm/vllm.hpp"
#include "readers/command_line.hpp"

namespace profsim::hosts::vllm {
namespace {

constexpr std::string_view option = "profiler_config";

/// One use of the option, in a file or a command.
struct Use {
  std::string key;  ///< after the dot, or empty for the whole map
  Node value;
  bool conditional = false;  ///< the script passes it on only some of its paths
};

/// What follows the dot, if `name` is the option's. Only before the dot are `-` and `_` alike.
std::optional<std::string> key_in(const std::string& name) {
  const std::size_t dot = name.find('.');
  if (folded(name.substr(0, dot)) != option) return std::nullopt;
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

void list_uses(const ShellCommand& command, std::vector<Use>& uses) {
  for (auto word = command.begin(); word != command.end(); ++word) {
    if (!word->text.starts_with("--")) continue;
    const std::size_t equals = word->text.find('=');
    const std::string name = word->text.substr(0, equals);
    const std::optional<std::string> key = key_in(name.substr(2));
    if (!key) continue;
    const Word& flag = *word;
    if (equals == std::string::npos && (++word == command.end() || word->text.starts_with("--")))
      throw BadInput(flag.position, in_quotes(name) + " needs a value");
    Node value = Node::plain(equals == std::string::npos ? word->text : word->text.substr(equals + 1));
    value.position = word->position;
    value.key = name;
    value.key_position = flag.position;
    if (word->conditional) value.tag = conditional_tag;
    if (word->unresolved) value.tag = unresolved_tag;
    uses.push_back({*key, std::move(value), flag.conditional});
  }
}

/// Puts quotes around each `$NAME` that stands for a value, so that the rest can be read.
std::string with_variables_quoted(std::string_view json) {
  std::string text;
  bool in_string = false;
  for (std::size_t index = 0; index < json.size(); ++index) {
    if (json[index] == '"') in_string = !in_string;
    if (in_string || json[index] != '$') {
      text += json[index];
      continue;
    }
    const bool braced = json.substr(index).starts_with("${");
    const std::size_t end = json.find_first_of(",}", braced ? json.find('}', index) + 1 : index);
    if (end == std::string_view::npos || end < index) return "";
    text += fmt::format("\"{}\"", json.substr(index, end - index));
    index = end - 1;
  }
  return text;
}

std::optional<Node> read_whole(const Node& value, Draft& draft) {
  if (value.is_map() && is_settled(value)) return value;
  const bool has_variables = value.tag == unresolved_tag;
  Node map;
  std::string cause = "it is no map";
  try {
    map = parse_json(has_variables ? with_variables_quoted(value.text) : value.text, value.position);
  } catch (const BadInput& error) {
    cause = error.cause;
  }
  if (!map.is_map()) {
    if (is_settled(value)) {
      draft.refuse(JobError::unsupported_argument,
                   fmt::format("vLLM cannot read the --profiler-config {}: {}", in_quotes(value.text), cause),
                   value);
    } else {
      draft.cannot_tell(
          fmt::format("the profiler's config is {}, which is not settled here; give it after --",
                      in_quotes(shown_word(value.text))),
          &value);
    }
    return std::nullopt;
  }
  map.position = value.position;
  map.key_position = value.key_position;
  for (Node& item : map.items) {
    item.position = item.key_position = value.position;
    if (has_variables && item.text.find('$') != std::string::npos) item.tag = unresolved_tag;
  }
  return map;
}

/// In a dotted flag, `1.5k` is 1500 and `1K` is 1024. Any other text stays as it is.
std::string without_suffix(const std::string& text) {
  constexpr std::string_view suffixes = "kmgtKMGT";
  constexpr std::size_t most_digits = 6;
  const std::size_t end = text.find_first_not_of("0123456789.");
  if (end == 0 || end > most_digits || end + 1 != text.size()) return text;
  const std::size_t suffix = suffixes.find(text.back());
  const std::optional<Number> number = parse_number(Node::plain(text.substr(0, end)));
  if (suffix == std::string_view::npos || !number) return text;
  const bool is_binary = suffix >= 4;
  if (is_binary && text.find('.') != std::string::npos) return text;
  const double unit = std::pow(is_binary ? 1024.0 : 1000.0, static_cast<double>(suffix % 4 + 1));
  return std::to_string(static_cast<std::int64_t>(as_double(*number) * unit));
}

Node merge_dotted(const std::vector<Use>& uses) {
  Node map = Node::map();
  map.position = map.key_position = uses.front().value.key_position;
  for (const Use& use : uses) {
    Node& value = map.set(use.key, use.value);
    if (value.text == "null") value.kind = Node::Kind::null;
    if (use.key.ends_with("_iterations")) value.text = without_suffix(value.text);
    value.key_position = use.value.key_position;
  }
  return map;
}

/// Whether the profiler is on is then the one open question, and the rest is read as if it is.
void ask_whether_passed(std::vector<Use>& uses, Draft& draft) {
  const Node& first = uses.front().value;
  draft.lacks("profiler.enabled",
              fmt::format("whether the script passes the --profiler-config of line {}, which is on only some "
                          "of its paths",
                          first.key_position.line),
              &first);
  for (Use& use : uses) {
    if (use.value.tag == conditional_tag) use.value.tag.clear();
  }
}

}  // namespace

std::optional<Node> find_profiler_config(const Config& config, Draft& draft) {
  std::vector<Use> uses;
  for (const Node& item : config.tree.items) {
    if (const std::optional<std::string> key = key_in(item.key); key && !item.is_null())
      uses.push_back({*key, item});
  }
  list_uses(config.command, uses);
  if (uses.empty()) return std::nullopt;
  // The dotted flags are made into one more --profiler-config, and the last of those holds alone.
  const auto is_whole = [](const Use& use) { return use.key.empty(); };
  const bool is_dotted = !std::ranges::all_of(uses, is_whole);
  const bool is_always_passed = !std::ranges::all_of(uses, &Use::conditional);
  const std::size_t use_count = uses.size();
  if (is_dotted) std::erase_if(uses, is_whole);
  if (is_dotted && uses.size() < use_count) {
    draft.notes.emplace_back(
        "the dotted --profiler-config flags replace the whole of the other profiler-config, and are not "
        "merged with it");
  }
  if (!is_dotted) uses.erase(uses.begin(), uses.end() - 1);
  if (!is_always_passed) {
    ask_whether_passed(uses, draft);
  } else if (std::ranges::all_of(uses, &Use::conditional) ||
             (!is_dotted && uses.back().value.tag == conditional_tag)) {
    draft.cannot_tell("the script's paths pass different values of --profiler-config; give one after --",
                      &uses.back().value);
    return std::nullopt;
  }
  return is_dotted ? merge_dotted(uses) : read_whole(uses.back().value, draft);
}

}  // namespace profsim::hosts::vllm
