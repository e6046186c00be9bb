#include <fmt/format.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/lightning/config.hpp"
#include "hosts/lightning/find_objects.hpp"
#include "hosts/lightning/trainer_options.hpp"
#include "hosts/scenario_tree.hpp"
#include "readers/mentions.hpp"
#include "readers/names.hpp"
#include "readers/references.hpp"

namespace profsim::hosts::lightning {
namespace {

/// Gives an object that is named by its class alone, or whose arguments stand beside `class_path`, its long
/// form.
void spell_out_object(Node& object) {
  Node arguments = Node::map();
  for (const Node& item : object.is_map() ? object.items : std::vector<Node>{}) {
    if (item.key != "class_path" && item.key != "init_args" && item.key != "dict_kwargs")
      arguments.push_back(item);
  }
  for (const Node& item : arguments.items) {
    object.erase(item.key);
    make_path(object, "init_args." + item.key) = item;
  }
}

void overlay_object(Node& base, Node later) {
  if (later.is_map() && base.is_scalar()) {
    const Node path = base;
    make_path(base, "class_path") = path;
    base.items.back().key = "class_path";
  }
  // Another library's spelling of a class is left as it is.
  if (!has_any(later, {"_target_", "target"})) spell_out_object(later);
  const Node* old_class = given(base, "class_path");
  const Node* new_class = given(later, "class_path");
  if (old_class != nullptr && new_class != nullptr && old_class->text != new_class->text) {
    if (Node* arguments = base.find("init_args")) {
      std::erase_if(arguments->items,
                    [](const Node& item) { return item.key != "dirpath" && item.key != "filename"; });
    }
  }
  overlay(base, std::move(later));
}

/// The value under a key such as `trainer.max_epochs`, as the maps that the key stands for.
Node nested(Node item) {
  const std::size_t dot = item.key.find('.');
  if (dot == std::string::npos) return item;
  Node head{.kind = Node::Kind::map,
            .position = item.position,
            .key = item.key.substr(0, dot),
            .key_position = item.key_position};
  Node& leaf = make_path(head, item.key.substr(dot + 1));
  item.key = leaf.key;
  leaf = std::move(item);
  return head;
}

bool is_subcommand(std::string_view word) { return std::ranges::count(spellings_of<TrainerCall>, word) > 0; }

/// The subcommand on the command line, or else the config's first section for one.
std::optional<Node> subcommand_of(const Node& config, const ShellCommand& command) {
  for (auto word = command.begin(); word != command.end(); ++word) {
    const bool is_value = word != command.begin() && (word - 1)->text.starts_with("--") &&
                          (word - 1)->text.find('=') == std::string::npos;
    if (is_subcommand(word->text) && !is_value) return value_node(*word, word->text, "subcommand");
  }
  if (const Node* named = given(config, "subcommand")) return *named;
  for (const std::string_view name : spellings_of<TrainerCall>) {
    const Node* section = given(config, name);
    if (child(section, "trainer") != nullptr)
      return Node{.kind = Node::Kind::scalar, .text = section->key, .position = section->key_position};
  }
  return std::nullopt;
}

/// `callbacks+` appends to the list, and `callbacks.KEY` sets an argument of its last one.
void overlay_callbacks(Node& trainer, Node later) {
  Node& callbacks = make_path(trainer, "callbacks");
  const bool appends = later.key == "callbacks+";
  const bool sets_argument = later.is_map() && later.find("class_path") == nullptr && is_settled(later);
  later.key = "callbacks";
  if (!appends && !sets_argument) {
    callbacks = std::move(later);
    return;
  }
  if (!callbacks.is_list()) {
    Node list{.kind = Node::Kind::list, .position = later.position, .key = later.key};
    if (!callbacks.is_null()) list.push_back(callbacks);
    if (callbacks.is_null() && !appends) list = later;
    callbacks = std::move(list);
    if (!callbacks.is_list()) return;
  }
  if (!appends && !callbacks.items.empty()) return overlay_object(callbacks.items.back(), std::move(later));
  if (!later.is_list()) return callbacks.push_back(std::move(later));
  callbacks.items.insert(callbacks.items.end(), later.items.begin(), later.items.end());
}

/// Overlays as jsonargparse does: keys may be dotted, and a new class drops the old one's `init_args`.
void overlay_cli(Node& base, Node later) {
  if (!base.is_map() || !later.is_map()) return overlay(base, std::move(later));
  Node others = Node::map();
  for (Node& written : later.items) {
    const std::string head = written.key.substr(0, written.key.find('.'));
    const bool is_profiler = head == "profiler" && base.key == "trainer";
    if (base.key == "trainer" && (head == "callbacks" || head == "callbacks+")) {
      overlay_callbacks(base, nested(std::move(written)));
      continue;
    }
    if (head != "trainer" && !is_profiler && !is_subcommand(head)) {
      others.push_back(std::move(written));
      continue;
    }
    Node item = nested(std::move(written));
    Node& target = make_path(base, item.key);
    if (!target.is_map() && !is_profiler && item.is_map()) {
      target = {Node::Kind::map, "", false, item.tag, {}, item.position, item.key, item.key_position};
    }
    is_profiler ? overlay_object(target, std::move(item)) : overlay_cli(target, std::move(item));
  }
  overlay(base, std::move(others));
}

/// LightningCLI starts the config that it saves with a line such as "# lightning.pytorch==2.1.4".
bool is_version_header(const Word& line) {
  return line.text.starts_with("# lightning.pytorch==") || line.text.starts_with("# pytorch_lightning==");
}

void read_version_header(const Word& line, Draft& draft) {
  if (!is_version_header(line)) return;
  const std::string_view version = trimmed(std::string_view(line.text).substr(line.text.find("==") + 2));
  const Node source{.position = line.position};
  if (Version::parse(version)) draft.set("stack.lightning", Node::string(version), &source);
}

/// One at a time, since a flag such as `--trainer.callbacks+` may come more than once.
void apply_cli_flags(const ShellCommand& command, Node& config, Draft& draft) {
  const auto is_flag = [](const Word& word) { return word.text.starts_with("--"); };
  for (auto word = std::ranges::find_if(command, is_flag); word != command.end();) {
    const auto next = std::find_if(word + 1, command.end(), is_flag);
    for (Node& flag : read_flags({word, next - word > 2 ? word + 2 : next}, "--trainer").items) {
      if (flag.key == "--print_config" || flag.key == "--help")
        draft.cannot_tell(fmt::format("with {}, LightningCLI exits before it runs the job", flag.key), &flag);
      if (!flag.key.starts_with("--trainer") && flag.key != "--ckpt_path") continue;
      flag.key.erase(0, 2);
      Node setting = Node::map();
      setting.push_back(std::move(flag));
      overlay_cli(config, std::move(setting));
    }
    word = next;
  }
}

void read_cli(Config input, Draft& draft) {
  Node& config = input.tree;
  const ShellCommand& command = input.command;
  const std::optional<Node> subcommand = subcommand_of(config, command);
  if (subcommand) draft.set("calls", *subcommand, &*subcommand);
  if (const Node* section = subcommand ? given(config, subcommand->text) : nullptr;
      section != nullptr && section->is_map()) {
    overlay_cli(config, *section);
  }
  const auto names_file = [](const Word& word) {
    return word.text == "-c" || word.text.starts_with("--config");
  };
  if (config.items.empty() && std::ranges::any_of(command, names_file)) {
    draft.cannot_tell("the file that --config names was not given; name it too", nullptr);
  }
  for (const std::string_view other : spellings_of<TrainerCall>) {
    const Node* section = child(&config, other);
    if (child(section, "trainer") == nullptr) continue;
    if (other != subcommand->text && !subcommand_of(Node(), command) && !has_any(config, {"subcommand"}) &&
        std::ranges::count(mentions_in(*section), false, &Mention::is_off) > 0) {
      draft.cannot_tell(
          fmt::format("{} has a profiler of its own; give the subcommand after --", in_quotes(other)),
          section);
    }
    config.erase(other);
  }
  apply_cli_flags(command, config, draft);
  if (has_word_starting(command, {"trainer.", "+trainer.", "++trainer.", "~trainer."}))
    draft.cannot_tell(
        "LightningCLI takes --trainer.KEY=VALUE; for overrides with no dashes, add --host hydra", nullptr);
  resolve_references(config);
  for (const Word& line : input.first_lines) read_version_header(line, draft);
  const bool has_cli_flags = has_word_starting(command, {"--trainer"}) || has_any(config, {"trainer"});
  read_job(input, Style::cli,
           (subcommand && (has_cli_flags || subcommand->text == "fit")) ||
               std::ranges::any_of(input.first_lines, is_version_header),
           draft);
}

Claim claim_cli_document(const Node& map) {
  if (holds_key(map, "class_path") && !has_any(map, {"trainer._target_", "trainer.profiler._target_"}))
    return Claim::strong;
  const bool dotted =
      std::ranges::any_of(map.items, [](const Node& item) { return item.key.starts_with("trainer."); });
  const bool has_own_keys = dotted || has_any(map, {"seed_everything", "fit.trainer", "validate.trainer",
                                                    "test.trainer", "predict.trainer"});
  if (has_own_keys && !has_any(map, {"host"})) return Claim::weak;
  const bool has_trainer =
      !has_scenario_keys(map) && (!find_trainers(map).empty() || !find_profilers(map).empty());
  return has_trainer || has_any(map, {"trainer.profiler"}) ? Claim::last_resort : Claim::none;
}

/// Other trainers have `--trainer.*` flags too.
Claim claim_cli_command(const ShellCommand& command) {
  bool has_options = false;
  bool has_others = false;
  for (const Word& word : command) {
    if (!word.text.starts_with("--trainer.")) continue;
    const std::string key = word.text.substr(word.text.find('.') + 1);
    (find_trainer_option(key.substr(0, key.find_first_of(".=+"))) != nullptr ? has_options : has_others) =
        true;
  }
  const bool fits = std::ranges::count(command, "fit", &Word::text) > 0;
  const bool names_config = has_word_starting(command, {"--config", "-c"});
  const bool has_subcommand = subcommand_of(Node(), command).has_value();
  return (fits && names_config) || (has_options && !has_others) ||
                 (has_subcommand && (has_options || has_others))
             ? Claim::fair
         : has_others ? Claim::last_resort
                      : Claim::none;
}

}  // namespace

Dialect cli_dialect() {
  return {.name = "lightning-cli",
          .reader = ConfigReader{.claim_document = claim_cli_document,
                                 .claim_toml = in_every_job<Claim::none>,
                                 .claim_command = claim_cli_command,
                                 .overlay = overlay_cli,
                                 .read = read_cli},
          .can_write = [](const Scenario& before,
                          const Scenario& after) { return can_write(Style::cli, before, after); },
          .write = [](const Scenario& before, const Scenario& after,
                      ConfigEditor& editor) { write_change(Style::cli, before, after, editor); },
          .write_without_drop_in = stock_profiler_in_cli,
          .holds_schedule = false};
}

}  // namespace profsim::hosts::lightning
