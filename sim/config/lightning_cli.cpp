#include <algorithm>

#include "config/lightning.hpp"
#include "config/readers.hpp"
#include "config/references.hpp"
#include "document/overlay.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

/// Gives a profiler that is named by its class alone, or whose arguments stand beside `class_path`, its long
/// form.
void spell_out_profiler(Node& profiler) {
  Node arguments = Node::map();
  for (const Node& item : profiler.is_map() ? profiler.items : std::vector<Node>{}) {
    if (item.key != "class_path" && item.key != "init_args" && item.key != "dict_kwargs")
      arguments.push_back(item);
  }
  for (const Node& item : arguments.items) {
    profiler.erase(item.key);
    make_path(profiler, "init_args." + item.key) = item;
  }
}

void overlay_profiler(Node& base, Node later) {
  if (later.is_map() && base.is_scalar()) {
    const Node path = base;
    make_path(base, "class_path") = path;
    base.items.back().key = "class_path";
  }
  spell_out_profiler(later);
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

}  // namespace

void overlay_lightning_cli(Node& base, Node later) {
  if (!base.is_map() || !later.is_map()) return overlay(base, std::move(later));
  Node others = Node::map();
  for (Node& written : later.items) {
    const std::string head = written.key.substr(0, written.key.find('.'));
    const bool is_profiler = head == "profiler" && base.key == "trainer";
    if (head != "trainer" && !is_profiler && !is_subcommand(head)) {
      others.push_back(std::move(written));
      continue;
    }
    Node item = nested(std::move(written));
    Node& target = make_path(base, item.key);
    if (!target.is_map() && !is_profiler && item.is_map()) {
      target = {Node::Kind::map, "", false, item.tag, {}, item.position, item.key, item.key_position};
    }
    is_profiler ? overlay_profiler(target, std::move(item)) : overlay_lightning_cli(target, std::move(item));
  }
  overlay(base, std::move(others));
}

void read_lightning_cli(Node config, const ShellCommand& command, Draft& draft) {
  const std::optional<Node> subcommand = subcommand_of(config, command);
  if (subcommand) draft.set("calls", *subcommand, &*subcommand);
  if (const Node* section = subcommand ? given(config, subcommand->text) : nullptr;
      section != nullptr && section->is_map()) {
    overlay_lightning_cli(config, *section);
  }
  const auto names_file = [](const Word& word) {
    return word.text == "-c" || word.text.starts_with("--config");
  };
  if (config.items.empty() && std::ranges::any_of(command, names_file)) {
    draft.cannot_tell("the file that --config names was not given; name it too", nullptr);
  }
  for (Node& flag : read_flags(command).items) {
    if (!flag.key.starts_with("--trainer") && flag.key != "--ckpt_path") continue;
    flag.key.erase(0, 2);
    Node setting = Node::map();
    setting.push_back(std::move(flag));
    overlay_lightning_cli(config, std::move(setting));
  }
  resolve_references(config);
  const Node* trainer = child(&config, "trainer");
  if (const Node* stray = child(&config, "profiler");
      stray != nullptr && child(trainer, "profiler") == nullptr) {
    draft.cannot_tell(
        "'profiler' stands outside 'trainer', where only your own code could take it; check its indentation",
        stray);
  }
  draft.section("profiler", trainer);
  read_trainer_options(trainer, nullptr, draft);
  read_lightning_profiler(child(trainer, "profiler"), Dialect::lightning_cli, draft);
  if (!subcommand || subcommand->text == "fit") read_checkpoint_path(child(&config, "ckpt_path"), draft);
}

}  // namespace profsim
