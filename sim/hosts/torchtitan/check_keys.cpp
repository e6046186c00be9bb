#include <fmt/format.h>

#include "document/values.hpp"
#include "hosts/torchtitan/config.hpp"
#include "hosts/torchtitan/options.hpp"
#include "readers/command_line.hpp"
#include "readers/mentions.hpp"
#include "readers/names.hpp"

namespace profsim::hosts::torchtitan {
namespace {

constexpr Version last_with_toml{0, 2, 2};
constexpr auto switches =
    words("enable_profiling", "enable_memory_snapshot", "enable", "enabled", "enable_checkpoint",
          "create_seed_checkpoint", "load_only", "initial_load_model_only", "initial_load_model_weights_only",
          "enable_first_step_checkpoint", "enable_tensorboard", "enable_wandb", "enable_cpu_offload",
          "deterministic", "print_config", "print_args", "last_save_model_only", "last_save_in_hf",
          "initial_load_in_hf");
constexpr auto whole_numbers =
    words("steps", "profile_freq", "profiler_warmup", "profiler_active", "profiler_repeat",
          "profiler_skip_first", "profiler_skip_first_wait", "interval", "load_step", "freq", "seq_len",
          "local_batch_size", "global_batch_size", "log_freq", "warmup_steps", "keep_latest_k", "gc_freq");

struct Entry {
  std::string_view section;  ///< empty at the top
  const Node* value;

  [[nodiscard]] std::string path() const {
    return section.empty() ? value->key : fmt::format("{}.{}", section, value->key);
  }
  [[nodiscard]] bool is_profilers() const { return section == "profiling" || section == "profiler"; }
  [[nodiscard]] std::optional<Releases> releases() const { return releases_with(section, value->key); }
};

std::vector<Entry> entries_of(const Node& config) {
  std::vector<Entry> entries;
  for (const Node& section : config.items) {
    if (!section.is_map()) entries.push_back({"", &section});
    for (const Node& item : section.is_map() ? std::span(section.items) : std::span<const Node>())
      entries.push_back({section.key, &item});
  }
  return entries;
}

std::string path_of_flag(std::string_view flag) {
  std::string path(flag.substr(2, flag.find('=') - 2));
  std::ranges::replace(path, '-', '_');
  return path;
}

/// Returns whether the flag was a negation.
bool drop_negation(std::string& path) {
  const std::size_t key_start = path.rfind('.') + 1;
  const bool is_negated = path.compare(key_start, 3, "no_") == 0;
  if (is_negated) path.erase(key_start, 3);
  return is_negated;
}

/// As Python's `int` reads it.
bool is_whole_number(std::string_view text) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  return !text.empty() && text.find_first_not_of("0123456789_") == std::string_view::npos;
}

/// The value of one flag, unless tyro rejects it.
std::optional<Node> value_of_flag(const Node& flag, std::string_view key, bool is_negated, bool has_equals,
                                  Draft& draft) {
  const Node& value = flag.is_list() ? flag.items.front() : flag;
  const auto refuse = [&](std::string_view rule, Mend::Kind mend) {
    draft.refuse(JobError::unsupported_argument,
                 fmt::format("torchtitan rejects {}, which {}", in_quotes(flag.key), rule), flag,
                 {flag.key.find("profil") != std::string::npos ? mend : Mend::Kind::none});
    return std::nullopt;
  };
  if (flag.tag == conditional_tag) return flag;
  if (is_among(key, switches) || key.starts_with("enable_") || key.starts_with("disable_")) {
    if (has_equals && !is_settled(value)) return value;
    // `activation-checkpoint:full` and the like are words of their own.
    if (value.is_scalar() && is_settled(value) && value.text.find(':') == std::string::npos)
      return refuse("is a switch and takes no value; 'no-' after the dot turns it off",
                    is_switched_off(value) ? Mend::Kind::none : Mend::Kind::bare_switch);
    return Node::boolean(!is_negated);
  }
  if ((!is_among(key, whole_numbers) && !key.ends_with("_degree")) || !is_settled(value))
    return flag.is_null() ? Node::boolean(!is_negated) : value;
  if (value.text == "None" && key.starts_with("profiler_") && key != "profiler_warmup" &&
      key != "profiler_active")
    return Node();
  if (!is_whole_number(value.text)) return refuse("takes a whole number", Mend::Kind::whole_number);
  if (flag.is_list() && is_settled(flag.items[1]) && is_whole_number(flag.items[1].text))
    return refuse("takes one number", Mend::Kind::none);
  return value;
}

/// Nothing checks a TOML value's type, so Python meets it as it is.
void doubt_wrong_type(const Entry& entry, Draft& draft) {
  const std::string& key = entry.value->key;
  const bool is_read =
      entry.is_profilers() || is_among(entry.section, words("training", "checkpoint", "validation"));
  if (!is_read || !entry.value->quoted || (!is_among(key, switches) && !is_among(key, whole_numbers))) return;
  draft.cannot_tell(
      fmt::format("{} is in quotes, so torchtitan gets text and not {}; remove them", in_quotes(entry.path()),
                  is_among(key, switches) ? "true or false" : "a number"),
      entry.value);
}

/// The newest that takes every key. For a checkout between two releases, the first with its newest key.
Version release_for(const std::vector<Entry>& entries, bool has_file) {
  Releases shared{{}, has_file ? last_with_toml : newest_release};
  for (const Entry& entry : entries) {
    const std::optional<Releases> releases = entry.releases();
    if (!releases || (has_file && releases->first > last_with_toml)) continue;
    shared = {std::max(shared.first, releases->first), std::min(shared.last, releases->last)};
  }
  return std::max(shared.first, shared.last);
}

void doubt_unknown_key(const Entry& entry, bool is_extended, bool is_stock, Draft& draft) {
  const std::vector<std::string_view> known = keys_in(entry.section);
  const std::optional<std::string_view> meant = nearest_word(entry.value->key, known);
  const std::string cause =
      fmt::format("torchtitan {} key {}{}", is_extended ? "itself has no" : "rejects the unknown",
                  in_quotes(entry.path()), meant ? fmt::format("; did you mean '{}'?", *meant) : "");
  const bool is_telling =
      entry.is_profilers() || (entry.section == "training" && speaks_of_length(entry.value->key));
  if (entry.is_profilers() && is_stock && !is_extended) {
    draft.refuse(JobError::unsupported_argument, cause, *entry.value,
                 Mend::respell(Mend::Kind::rename, entry.value->key, known));
  } else if (is_extended && !is_telling) {
    return;
  } else if (draft.host_is_named() && !entry.is_profilers()) {
    draft.notes.push_back(
        fmt::format("{} is taken to be your own key, and to leave the loop alone", in_quotes(entry.path())));
  } else {
    draft.cannot_tell(
        fmt::format("{} ({})", cause,
                    entry.is_profilers()
                        ? "what your own code makes of it is not read"
                        : "if your own code takes it and leaves the loop alone, add --host torchtitan"),
        entry.value);
  }
}

}  // namespace

void apply_flags(const ShellCommand& command, Node& config, Draft& draft) {
  // Flags before the program are its launcher's.
  const auto program = std::ranges::find_if(command, [](const Word& word) {
    return word.text.ends_with(".train") || word.text.ends_with("train.py") ||
           word.text.ends_with("run_train.sh");
  });
  for (const Node& flag :
       read_flags({program != command.end() ? program : command.begin(), command.end()}).items) {
    std::string path = path_of_flag(flag.key);
    if (path.find('.') == std::string::npos && !is_own_flag(flag.key) && program == command.end()) continue;
    const bool is_negated = drop_negation(path);
    const std::string key = path.substr(path.rfind('.') + 1);
    std::optional<Node> value =
        value_of_flag(flag, key, is_negated, has_word_starting(command, {flag.key + "="}), draft);
    if (!value) continue;
    if (!value->position.source) value->position = flag.key_position;
    value->key = key;
    value->key_position = flag.key_position;
    make_path(config, path) = std::move(*value);
  }
}

void check_keys(const Node& config, bool has_file, Draft& draft) {
  const std::vector<Entry> entries = entries_of(config);
  const std::optional<Version> pinned = draft.pinned_release("torchtitan");
  const Version release = pinned.value_or(release_for(entries, has_file));
  if (!pinned && release != newest_release) draft.set("stack.torchtitan", Node::string(release.text()));
  const bool is_extended = std::ranges::any_of(entries, [](const Entry& entry) {
    return is_among(entry.value->key, words("custom_config_module", "custom_args_module")) &&
           !is_switched_off(*entry.value);
  });
  const bool is_stock = std::ranges::all_of(
      entries, [](const Entry& entry) { return entry.is_profilers() || entry.releases(); });
  // A file beside a release that reads none asks what that release would do with the same numbers.
  const bool is_supposed = has_file && release > last_with_toml;
  for (const Entry& entry : entries) {
    doubt_wrong_type(entry, draft);
    const std::optional<Releases> releases = entry.releases();
    // The host itself refuses a key of the schedule that its release lacks.
    const bool is_schedule_key = entry.is_profilers() && entry.value->key.starts_with("profiler_") &&
                                 releases_with("profiler", entry.value->key);
    if (is_supposed ? releases || is_schedule_key : is_schedule_key && entry.section == "profiling") continue;
    if (!releases || (has_file && releases->first > last_with_toml)) {
      doubt_unknown_key(entry, is_extended, is_stock, draft);
    } else if (!releases->include(release) && (pinned || entry.is_profilers() || release > last_with_toml)) {
      draft.cannot_tell(fmt::format("torchtitan {} rejects {}, which other releases take", release.text(),
                                    in_quotes(entry.path())),
                        entry.value);
    }
  }
}

bool has_own_keys(const Node& config) {
  const std::vector<Entry> entries = entries_of(config);
  const auto own_count = std::ranges::count_if(entries, [](const Entry& entry) {
    const std::optional<Releases> releases = entry.releases();
    return releases && releases->first <= last_with_toml;
  });
  return own_count > 0 && 2 * own_count >= std::ssize(entries);
}

bool is_own_flag(std::string_view flag) {
  if (!flag.starts_with("--")) return false;
  std::string path = path_of_flag(flag);
  drop_negation(path);
  const std::size_t dot = path.find('.');
  return releases_with(dot == std::string::npos ? "" : path.substr(0, dot), path.substr(dot + 1)).has_value();
}

}  // namespace profsim::hosts::torchtitan
