#include "readers/hydra/defaults_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "document/limits.hpp"
#include "document/quoting.hpp"
#include "document/spelling.hpp"
#include "readers/draft.hpp"
#include "readers/hydra/entry.hpp"

namespace profsim::hydra {
namespace {

constexpr std::size_t most_entries = 10'000;

/// Hydra's own groups. A project's file for one of them may still set the job's keys.
constexpr auto built_in_groups = words("output", "launcher", "sweeper", "help", "hydra_help", "hydra_logging",
                                       "job_logging", "callbacks", "env");

[[noreturn]] void stop(const std::string& reason, const Position& position) {
  throw Obstacle{"Hydra stops here: " + reason, position};
}

/// Lists are walked from their ends, as Hydra does, so that an override is seen before what it replaces.
class Expander {
 public:
  Expander(SearchPath& search_path, const std::vector<Override>& choices) : search_path_(search_path) {
    for (const Override& choice : choices) add_choice(choice);
  }

  DefaultsList run(const std::string& primary) {
    const std::vector<Layer> job = expand(Entry::of_config(primary, {}), false);
    std::vector<Entry> own;
    own.reserve(built_in_groups.size());
    for (const std::string_view group : built_in_groups)
      own.push_back(
          {.group = fmt::format("hydra/{}", group), .choice = Node::string("default"), .is_group = true});
    result_.layers = expand_list(own, {}, false);
    result_.layers.insert(result_.layers.end(), job.begin(), job.end());
    require_used(replacements_, "override");
    require_used(removals_, "remove");
    return std::move(result_);
  }

 private:
  struct Request {
    Node choice;
    Position position;
    bool is_used = false;
  };
  using Requests = std::map<std::string, Request>;

  void add_choice(const Override& choice) {
    const Word& word = choice.word;
    if (!is_settled(choice.value)) {
      throw Obstacle{fmt::format("{} does not settle which config of the group {} is used; give one after --",
                                 in_quotes(shown_word(word.text)), in_quotes(choice.key)),
                     word.position};
    }
    const std::string key = choice.package ? choice.key + "@" + *choice.package : choice.key;
    const bool removes = choice.kind == Override::Kind::remove;
    if (choice.kind == Override::Kind::force) stop("a group takes + but not ++", word.position);
    if (removes ? !choice.value.is_null() && (!names_options(choice.value) || choice.value.is_list())
                : !names_options(choice.value)) {
      stop(fmt::format("the group {} takes the name of a config; to leave it out, write ~{}", in_quotes(key),
                       key),
           word.position);
    }
    if (choice.kind == Override::Kind::add) {
      appended_.push_back({.group = choice.key,
                           .choice = choice.value,
                           .package = choice.package,
                           .is_group = true,
                           .position = word.position});
    } else {
      (removes ? removals_ : replacements_)[key] = {choice.value, word.position};
    }
  }

  void require_used(const Requests& requests, std::string_view verb) {
    for (const auto& [key, request] : requests) {
      if (request.is_used || key.starts_with("hydra/")) continue;
      const std::string reason = fmt::format(
          "no defaults list has the group {} to {}{}", in_quotes(key), verb,
          request.position.line == 0 && verb == "override" ? "; to add it, write +" + key + "=..." : "");
      if (result_.unread.empty()) stop(reason, request.position);
      // A config that was not read may list the group.
      const std::string group = key.substr(0, key.find('@'));
      result_.unread.push_back({reason, request.position, search_path_.has_group(group) ? "" : group});
    }
  }

  /// Whether the entry stays in the list.
  bool record_choice(const Entry& entry) {
    if (!entry.is_group) return true;
    const std::string key = entry.override_key();
    if (const auto removal = removals_.find(key);
        removal != removals_.end() &&
        (removal->second.choice.is_null() || removal->second.choice.text == entry.choice.text)) {
      removal->second.is_used = true;
      return false;
    }
    const Node& earlier = chosen_.try_emplace(key, entry.choice).first->second;
    if (earlier.text != entry.choice.text) {
      stop(fmt::format(
               "the group {} is listed twice, with different choices; write 'override' before the later",
               in_quotes(key)),
           earlier.position.source ? earlier.position : entry.position);
    }
    if (entry.choice.text.ends_with("???")) {
      stop(fmt::format("the group {} has no default; choose one after --, as in {}=NAME{}", in_quotes(key),
                       key, list_options(entry)),
           entry.position);
    }
    return !entry.choice.is_null();
  }

  [[nodiscard]] std::string list_options(const Entry& entry) const {
    const std::vector<std::string> names = search_path_.options(entry.group_path());
    const std::vector<std::string_view> known(
        names.begin(), names.begin() + std::min<std::ptrdiff_t>(std::ssize(names), 30));
    return known.empty() ? "" : "; " + suggest_word(entry.choice.text, known);
  }

  void note_absent(const Entry& entry) {
    const std::string group = entry.group_path();
    const bool is_hydras = group == "hydra" || group.starts_with("hydra/");
    if (is_hydras || (entry.is_optional && search_path_.is_complete)) return;
    result_.unread.push_back(
        {fmt::format("the config {} could change the answer, and is not among the files{}",
                     in_quotes(config_file_name(entry.config_path())),
                     entry.is_group ? list_options(entry) : ""),
         entry.position, entry.is_group && !search_path_.has_group(group) ? group : ""});
  }

  void enter(const ConfigFile& config, const Entry& entry) {
    const auto first = std::ranges::find(chain_, &config);
    if (first != chain_.end()) {
      std::vector<std::string> names;
      for (auto link = first; link != chain_.end(); ++link) names.push_back((*link)->content.position.file());
      throw BadInput(entry.position, fmt::format("these configs include each other: {} -> {}",
                                                 joined(names, " -> "), names.front()));
    }
    if (chain_.size() == limits::nesting_depth) {
      throw BadInput(entry.position, fmt::format("configs include others deeper than the limit of {} levels",
                                                 limits::nesting_depth));
    }
    chain_.push_back(&config);
  }

  std::vector<Layer> expand(const Entry& entry, bool is_interpolated) {
    if (!record_choice(entry)) return {};
    const ConfigFile* config = search_path_.find(entry.config_path(), entry.position);
    if (config == nullptr) {
      note_absent(entry);
      return {};
    }
    const Layer self{config, entry.final_package(config->package)};
    const bool is_primary = entry_count_ == 0;
    enter(*config, entry);
    std::vector<Entry> entries = read_entries(config->defaults);
    const auto adopt = [&](Entry& child) {
      child.parent_group = entry.group_path();
      child.parent_package = self.package;
    };
    std::ranges::for_each(entries, adopt);
    if (is_primary) std::ranges::for_each(appended_, adopt);
    const bool has_children = complete_list(entries, is_primary, is_interpolated);
    std::vector<Layer> layers =
        has_children ? expand_list(entries, self, is_interpolated) : std::vector{self};
    chain_.pop_back();
    if (!has_children && entry.is_group && !leaves_.insert(entry.override_key()).second)
      stop(fmt::format("the group {} is listed twice", in_quotes(entry.override_key())), entry.position);
    return layers;
  }

  /// Takes the overrides out, and adds `_self_` and the command line's groups. False if nothing is left.
  bool complete_list(std::vector<Entry>& entries, bool is_primary, bool is_interpolated) {
    bool has_self = false;
    bool follows_override = false;
    for (Entry& entry : entries) {
      if (entry.is_self()) {
        if (std::exchange(has_self, true)) throw BadInput(entry.position, "_self_ is in this list twice");
        continue;
      }
      // Before Hydra 1.2, its own groups needed no keyword.
      const bool replaces = entry.is_override || (entry.is_group && entry.group.starts_with("hydra/"));
      if (follows_override && !replaces)
        throw BadInput(entry.position,
                       "Hydra wants each 'override' at the end of the defaults list, after this");
      follows_override |= entry.is_override;
      entry.is_override = replaces;
      if (!replaces) continue;
      count(entry);
      if (is_interpolated) stop("a config that is chosen by ${...} cannot override a group", entry.position);
      replacements_.try_emplace(entry.override_key(), Request{entry.choice, entry.position});
    }
    const bool was_empty = entries.empty();
    std::erase_if(entries, [](const Entry& entry) { return entry.is_override; });
    // With only overrides in its list and a group added, Hydra does leave the primary config's own keys out.
    if (!has_self && (!entries.empty() || (was_empty && is_primary && !appended_.empty())))
      entries.push_back(Entry::of_config("_self_", {}));
    if (is_primary) entries.insert(entries.end(), appended_.begin(), appended_.end());
    return !entries.empty();
  }

  std::vector<Layer> expand_list(std::vector<Entry>& entries, const Layer& self, bool is_interpolated) {
    std::vector<std::vector<Layer>> parts(entries.size());
    std::vector<std::size_t> deferred;
    for (std::size_t index = entries.size(); index-- > 0;) {
      Entry& entry = entries[index];
      count(entry);
      const auto replacement =
          entry.is_group ? replacements_.find(entry.override_key()) : replacements_.end();
      if (replacement != replacements_.end()) {
        replacement->second.is_used = true;
        entry.choice = replacement->second.choice;
        entry.position = replacement->second.position;
      }
      if (entry.is_self()) {
        parts[index] = {self};
      } else if (entry.choice.is_list()) {
        parts[index] = expand_options(entry, is_interpolated);
      } else if ((entry.is_group ? entry.choice.text : entry.config_path()).find("${") != std::string::npos) {
        deferred.push_back(index);
      } else {
        parts[index] = expand(entry, is_interpolated);
      }
    }
    for (const std::size_t index : deferred) interpolate(entries[index]);
    for (const std::size_t index : deferred) parts[index] = expand(entries[index], true);
    std::vector<Layer> layers;
    for (const std::vector<Layer>& part : parts) layers.insert(layers.end(), part.begin(), part.end());
    return layers;
  }

  std::vector<Layer> expand_options(const Entry& entry, bool is_interpolated) {
    std::vector<Layer> layers;
    for (std::size_t index = entry.choice.items.size(); index-- > 0;) {
      const std::string& name = entry.choice.items[index].text;
      if (name.find("${") != std::string::npos) stop("a list of options cannot hold ${...}", entry.position);
      Entry option = Entry::of_config(entry.group + "/" + name, entry.position);
      option.package = entry.package;
      option.is_optional = entry.is_optional;
      option.parent_group = entry.parent_group;
      option.parent_package = entry.parent_package;
      count(option);
      const std::vector<Layer> part = expand(option, is_interpolated);
      layers.insert(layers.begin(), part.begin(), part.end());
    }
    return layers;
  }

  /// In a defaults list, `${group}` is the name that was chosen for that group.
  void interpolate(Entry& entry) const {
    const std::string written = entry.is_group ? entry.choice.text : entry.config_path();
    std::string text;
    std::string_view rest = written;
    for (std::size_t start = 0; (start = rest.find("${")) != std::string_view::npos;) {
      const std::size_t end = rest.find('}', start);
      const auto found = chosen_.find(std::string(trimmed(rest.substr(start + 2, end - start - 2))));
      if (end == std::string_view::npos || found == chosen_.end() || found->second.is_null() ||
          found->first.find('.') != std::string::npos) {
        throw Obstacle{
            fmt::format("{} in a defaults list is not the choice of another group", in_quotes(written)),
            entry.position};
      }
      text.append(rest.substr(0, start)).append(found->second.text);
      rest.remove_prefix(end + 1);
    }
    text += rest;
    if (text.size() > 4096) throw BadInput(entry.position, "this name is past the limit of 4,096 bytes");
    const Entry path = Entry::of_config(text, entry.position);
    entry.choice = entry.is_group ? Node::string(text) : path.choice;
    if (!entry.is_group) entry.group = path.group;
  }

  void count(const Entry& entry) {
    if (++entry_count_ <= most_entries) return;
    throw BadInput(entry.position, fmt::format("the defaults lists are past the limit of {} items in all",
                                               grouped(most_entries)));
  }

  SearchPath& search_path_;
  Requests replacements_;
  Requests removals_;
  std::vector<Entry> appended_;
  std::map<std::string, Node> chosen_;
  std::set<std::string> leaves_;
  std::vector<const ConfigFile*> chain_;
  std::size_t entry_count_ = 0;
  DefaultsList result_;
};

}  // namespace

DefaultsList expand_defaults(SearchPath& search_path, const std::string& primary,
                             const std::vector<Override>& choices) {
  return Expander(search_path, choices).run(primary);
}

}  // namespace profsim::hydra
