#include <fmt/core.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/snippet.hpp"
#include "hosts/torchtitan/torchtitan.hpp"
#include "hosts/usual.hpp"
#include "readers/command_line.hpp"

namespace profsim::hosts::torchtitan {
namespace {

constexpr auto release_keys =
    words("enable_profiling", "save_traces_folder", "profile_freq", "profiler_warmup", "profiler_active",
          "enable_memory_snapshot", "save_memory_snapshot_folder");

/// Flags are `--section.key value`. A switch stands alone, and is turned off by `--section.no-key`.
void apply_flags(const Node& flags, Node& config) {
  for (const Node& flag : flags.items) {
    std::string path = flag.key.substr(2);
    std::ranges::replace(path, '-', '_');
    if (path.find('.') == std::string::npos && path != "dump_folder") continue;
    const std::size_t key_start = path.rfind('.') + 1;
    const std::size_t negation = path.starts_with("no_") ? 0 : key_start;
    const bool negated = path.compare(negation, 3, "no_") == 0;
    if (negated) path.erase(negation, 3);
    Node value = flag.is_list() ? flag.items.front() : flag;
    const bool is_switch =
        path.find(".enable") != std::string::npos && is_settled(value) && !parse_boolean(value);
    if (flag.is_null() || is_switch) value = Node::boolean(!negated);
    if (flag.tag == conditional_tag) value.tag = flag.tag;
    if (!value.position.source) value.position = flag.key_position;
    Node& target = make_path(config, path);
    value.key = target.key;
    value.key_position = flag.key_position;
    target = std::move(value);
  }
}

const Node* first_given(const Node* section, std::string_view key, std::string_view older_key) {
  return child(section, key) != nullptr ? child(section, key) : child(section, older_key);
}

/// How often checkpoints are saved, or validation runs, if that section is turned on.
bool read_interval(const Node* section, const Node* enable, std::string_view interval_key,
                   std::int64_t standard, std::string_view key, Draft& draft) {
  if (enable == nullptr || parse_boolean(*enable) != true) return false;
  const Node* interval = child(section, interval_key);
  if (interval == nullptr) draft.set(key, Node::number(standard));
  if (interval != nullptr && is_settled(*interval)) draft.copy_number(key, interval);
  return true;
}

/// The values that no flag gives are in a file or a Python function that was not read.
void note_unread_config(const Node& config, const Node* profiling, const Node& source, Draft& draft) {
  const auto need = [&](const Node* section, std::string_view name, const std::string& key) {
    if (child(section, name) != nullptr) return;
    draft.lacks(key,
                fmt::format("{}, which no flag gives and the config named by {} may set", name, source.key),
                &source);
  };
  need(profiling, "enable_profiling", "profiler.enabled");
  need(config.find("training"), "steps", "torchtitan.steps");
  for (const std::string_view name : {"profile_freq", "profiler_warmup", "profiler_active"}) {
    need(profiling, name, fmt::format("torchtitan.{}", name));
  }
}

void read(Config given, Draft& draft) {
  Node& config = given.tree;
  const ShellCommand& command = given.command;
  const bool has_file = !config.items.empty();
  if (const Node* misnamed = config.find("profiler")) {
    draft.refuse(JobError::unsupported_argument,
                 "the releases of torchtitan that read TOML call this table [profiling], and reject others",
                 *misnamed);
  }
  const Node flags = read_flags(command);
  apply_flags(flags, config);
  const Node* module = flags.find("--module");
  const Node* renamed = has_file ? nullptr : config.find("profiler");
  const Node* profiling = renamed != nullptr ? renamed : config.find("profiling");
  const bool unreleased = renamed != nullptr || (module != nullptr && flags.find("--config") != nullptr);
  if (profiling != nullptr && !profiling->is_map()) reject(*profiling, "a table");

  draft.set("host", Node::string("torchtitan"));
  if (unreleased) draft.set("stack.torchtitan", Node::string("main"), renamed != nullptr ? renamed : module);
  draft.section("profiler", profiling);
  draft.section("torchtitan", profiling);
  const Node* enable = child(profiling, "enable_profiling");
  draft.set("profiler.enabled", Node::boolean(draft.read_switch("profiler.enabled", enable).value_or(false)),
            enable);
  const std::vector<ScheduleKey> own_keys = schedule_keys().rows;
  for (const ScheduleKey& key : own_keys) {
    draft.copy_number(fmt::format("torchtitan.{}", key.name), child(profiling, key.name));
  }
  for (const Node& item : profiling != nullptr && !unreleased ? profiling->items : std::vector<Node>{}) {
    if (std::ranges::count(release_keys, item.key) +
            std::ranges::count(own_keys, item.key, &ScheduleKey::name) >
        0)
      continue;
    draft.refuse(JobError::unsupported_argument,
                 fmt::format("torchtitan rejects the unknown key {} in [profiling]; {}", in_quotes(item.key),
                             suggest_word(item.key, release_keys)),
                 item);
  }
  draft.copy_number("torchtitan.steps", child(config.find("training"), "steps"));
  draft.copy_text("torchtitan.dump_folder", child(config.find("job"), "dump_folder"));
  draft.copy_text("torchtitan.dump_folder", child(&config, "dump_folder"));
  draft.copy_text("torchtitan.save_traces_folder", child(profiling, "save_traces_folder"));

  const Node* validation = first_given(&config, "validation", "validator");
  read_interval(validation, first_given(validation, "enable", "enabled"), "freq", 10, "validate_every",
                draft);
  const Node* checkpoint = config.find("checkpoint");
  if (read_interval(checkpoint, first_given(checkpoint, "enable", "enable_checkpoint"), "interval", 500,
                    "checkpoint_every", draft)) {
    const Node* step = child(checkpoint, "load_step");
    draft.may_resume = step == nullptr || step->text == "-1";
    if (!draft.may_resume) draft.copy_number("resume_step", step);
  }
  read_ranks(flags, draft);

  const Node* named =
      unreleased ? flags.find("--config") : first_given(&flags, "--job.config_file", "--job.config-file");
  const auto file_variable =
      std::ranges::find_if(command, [](const Word& word) { return word.text.ends_with("run_train.sh"); });
  const Node wrapper{.position = file_variable != command.end() ? file_variable->position : Position{},
                     .key = "run_train.sh"};
  if (named == nullptr && file_variable != command.end()) named = &wrapper;
  if (named != nullptr && !has_file) note_unread_config(config, profiling, *named, draft);
  note_hidden_flags(command, draft);
}

Claim claim_document(const Node& map) {
  return has_any(map, {"profiling.enable_profiling"}) ? Claim::fair : Claim::none;
}

Claim claim_toml(const Node& map) {
  return has_any(map, {"profiling", "training", "job", "checkpoint", "validation", "parallelism"})
             ? Claim::fair
             : Claim::none;
}

Claim claim_command(const ShellCommand& command) {
  return has_word_starting(
             command, {"--profiling.", "--profiler.", "--training.steps", "--job.config", "torchtitan.train"})
             ? Claim::strong
             : Claim::none;
}

std::string write(const Scenario& before, const Scenario& after) {
  const bool takes_flags = Behaviour{after.stack.host}.takes_flags_alone;
  std::string profiling;
  if (turns_on(before, after))
    profiling = takes_flags ? "--profiler.enable_profiling\n" : "enable_profiling = true\n";
  std::string training;
  for (const Node& item : changes_in("torchtitan", before, after).items) {
    const bool is_length = item.key == "steps";
    const std::string_view table = is_length ? "training" : "profiler";
    (is_length ? training : profiling) += takes_flags
                                              ? fmt::format("--{}.{} {}\n", table, item.key, item.text)
                                              : fmt::format("{} = {}\n", item.key, item.text);
  }
  if (takes_flags) return profiling + training;
  return (profiling.empty() ? "" : "[profiling]\n" + profiling) +
         (training.empty() ? "" : "[training]\n" + training);
}

}  // namespace

Dialect dialect() {
  return {.name = "torchtitan",
          .reader = ConfigReader{.claim_document = claim_document,
                                 .claim_toml = claim_toml,
                                 .claim_command = claim_command,
                                 .overlay = overlay,
                                 .read = read},
          .can_write = usual::can_write_schedule_keys,
          .write = write,
          .write_without_drop_in = nullptr,
          .holds_schedule = true};
}

}  // namespace profsim::hosts::torchtitan
