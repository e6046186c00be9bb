#include "readers/hydra/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/quoting.hpp"
#include "document/values.hpp"
#include "readers/draft.hpp"
#include "readers/hydra/defaults_list.hpp"
#include "readers/hydra/entry.hpp"
#include "readers/hydra/merge.hpp"
#include "readers/hydra/primary.hpp"
#include "readers/names.hpp"

namespace profsim::hydra {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one.empty() ? "." : one, other.empty() ? "." : other, ignored);
}

/// Standard input and text from memory have none.
bool has_folder(const fs::path& file) {
  std::error_code ignored;
  return file.has_parent_path() || fs::is_regular_file(file, ignored);
}

Override choice_of(const Membership& membership, const Position& position) {
  Override choice = parse_override({membership.key + "=x", position});
  choice.value.text = membership.option;
  choice.word.text = membership.key + "=" + membership.option;
  return choice;
}

/// Of several primary configs, the one whose name says that it is the usual one.
const Membership* usual_membership(const std::vector<Membership>& memberships) {
  if (memberships.size() == 1) return &memberships.front();
  const auto is_usual = [](const Membership& each) {
    return is_among(fs::path(each.primary.name).stem().string(), words("train", "config", "main"));
  };
  return std::ranges::count_if(memberships, is_usual) == 1 ? &*std::ranges::find_if(memberships, is_usual)
                                                           : nullptr;
}

class Composer {
 public:
  Composer(const ShellCommand& command, bool first_is_whole_job)
      : command_(command), arguments_(split_arguments(command)), first_is_whole_job_(first_is_whole_job) {}

  Composition run(const std::vector<Node>& documents) {
    try {
      compose_from(documents);
      result_.config = std::move(merged_.root);
      result_.config.erase("hydra");
    } catch (Obstacle& obstacle) {
      result_.obstacles.insert(result_.obstacles.begin(), std::move(obstacle));
    }
    std::ranges::move(search_path_.notes, std::back_inserter(result_.notes));
    const std::vector<std::string>& opened = search_path_.opened_files();
    result_.files.insert(result_.files.end(), opened.begin(), opened.end());
    for (const std::string& file : result_.files) {
      if (is_rewritten(command_, file)) {
        result_.obstacles.push_back(
            {fmt::format("the script may change {} before the job reads it", in_quotes(file)),
             command_.front().position});
      }
    }
    return std::move(result_);
  }

 private:
  void compose_from(const std::vector<Node>& documents) {
    if (documents.empty()) {
      start_from(launched_primary(command_));
    } else {
      start_from_document(documents.front());
    }
    const ConfigFile* primary = search_path_.find(primary_.name, {});
    if (primary == nullptr)
      throw Obstacle{fmt::format("cannot read {}", in_quotes(primary_.file().string()))};
    merged_.root.position = primary->content.position;
    is_whole_ |= !primary->defaults.items.empty();
    std::vector<const Node*> overlays;
    for (std::size_t index = 1; index < documents.size(); ++index) {
      if (!choose_document(documents[index])) overlays.push_back(&documents[index]);
    }
    std::vector<Override> overrides;
    overrides.reserve(arguments_.overrides.size());
    for (const Word& word : arguments_.overrides) overrides.push_back(parse_override(word));
    extend_search_path(*primary, overrides);

    std::vector<Override> changes;
    for (Override& each : overrides)
      (names_group(each, *primary) ? choices_ : changes).push_back(std::move(each));
    merge_config(primary_.name, choices_);
    for (const Node* overlay : overlays) {
      const std::string name = fmt::format("<overlay {}>", overlay - documents.data());
      search_path_.add_config(name, *overlay);
      merge_config(name, {});
    }
    for (const Override& change : changes) apply(change);
    apply_sweeps(changes);
  }

  void start_from(Primary primary) {
    primary_ = std::move(primary);
    search_path_.add_folder(primary_.folder);
    is_whole_ = true;
  }

  void start_from_document(const Node& document) {
    const fs::path file = document.position.file();
    if (!has_folder(file)) {
      primary_.name = file.string();
      search_path_.is_complete = false;
      return require_whole_job(search_path_.add_config(primary_.name, document), document);
    }
    if (start_from_config_name(document)) return;
    const std::vector<Membership> memberships = memberships_of(file);
    if (memberships.empty()) {
      primary_ = {file.parent_path(), file.filename().string()};
      search_path_.add_folder(primary_.folder);
      return require_whole_job(search_path_.add_config(primary_.name, document), document);
    }
    const Membership* membership = usual_membership(memberships);
    const Membership& shown = membership != nullptr ? *membership : memberships.front();
    const std::string words =
        fmt::format("{} -- {}={}", shown.primary.file().string(), shown.key, shown.option);
    if (membership == nullptr) {
      throw Obstacle{
          fmt::format("this file is one choice of a Hydra group, which several configs use; say which, "
                      "as in: profsim check {}",
                      words),
          document.position};
    }
    result_.notes.push_back("this file is one choice of a Hydra group, so the job is taken to be " + words);
    start_from(membership->primary);
    choose(*membership, document);
  }

  /// `--config-name` says which of the folders above a document is the root, or names another config there.
  bool start_from_config_name(const Node& document) {
    const std::optional<Word>& name = arguments_.config_name;
    if (!name || name->unresolved || name->conditional) return false;
    const fs::path file = document.position.file();
    Primary nested{file, name->text};
    for ([[maybe_unused]] const fs::path& part : fs::path(name->text))
      nested.folder = nested.folder.parent_path();
    const Primary beside{file.parent_path(), name->text};
    std::error_code ignored;
    if (is_same_file(nested.file(), file)) {
      start_from(nested);
      search_path_.add_config(name->text, document);
      return true;
    }
    if (!fs::is_regular_file(beside.file(), ignored)) return false;
    result_.notes.push_back(
        fmt::format("--config-name picks {} in place of {}", beside.file().string(), file.string()));
    start_from(beside);
    return true;
  }

  /// Templates give their primary config this header too, but that one chooses groups below it.
  void require_whole_job(const ConfigFile& config, const Node& document) const {
    if (first_is_whole_job_ || config.package != "_global_") return;
    const auto chooses = [](const Entry& entry) {
      return entry.is_group && !entry.is_override && !entry.group.starts_with('/');
    };
    if (std::ranges::any_of(read_entries(config.defaults), chooses)) return;
    throw Obstacle{
        "this file is laid over another Hydra config ('# @package _global_'), so it is not the whole "
        "job; give that config first, or if it is the primary one, say so after -- with --config-name",
        document.find(package_key)->position};
  }

  void choose(const Membership& membership, const Node& document) {
    choices_.push_back(choice_of(membership, document.position));
    search_path_.add_config(choices_.back().key + "/" + membership.option, document);
  }

  /// A later document that lies in one of the primary config's groups is that group's choice.
  bool choose_document(const Node& document) {
    const fs::path file = document.position.file();
    if (!has_folder(file)) return false;
    for (const Membership& membership : memberships_of(file)) {
      if (!is_same_file(membership.primary.file(), primary_.file())) continue;
      choose(membership, document);
      return true;
    }
    // As `+experiment=big` would add it.
    std::error_code ignored;
    const std::string group = fs::relative(file.parent_path(), primary_.folder / ".", ignored).string();
    if (document.find(package_key) == nullptr || document.find("defaults") == nullptr || group.empty() ||
        group.starts_with('.'))
      return false;
    choose({primary_, group, file.filename().string()}, document);
    choices_.back().kind = Override::Kind::add;
    return true;
  }

  void extend_search_path(const ConfigFile& primary, const std::vector<Override>& overrides) {
    if (const std::optional<Word>& folder = arguments_.config_dir)
      add_folder(folder->conditional ? "" : folder->text);
    const Node* places = primary.content.find_path("hydra.searchpath");
    for (const Override& each : overrides) {
      if (each.key == "hydra.searchpath") places = &each.value;
    }
    if (places == nullptr || places->is_null()) return;
    search_path_.is_complete &= places->is_list();
    for (const Node& place : places->items) {
      std::string folder = place.text.substr(place.text.starts_with("file://") ? 7 : 0);
      if (folder.starts_with("pkg://")) std::ranges::replace(folder.erase(0, 6), '.', '/');
      add_folder(folder);
    }
  }

  /// The job's working folder and Python's path are not known, so the folder is looked for above the configs.
  void add_folder(const fs::path& folder) {
    std::error_code ignored;
    for (const char* above : {"", "..", "../..", "../../.."}) {
      const fs::path path = (primary_.folder / above / folder).lexically_normal();
      // After a folder that is not known, a later one's files may be hidden.
      if (search_path_.is_complete && !folder.empty() && fs::is_directory(path, ignored))
        return search_path_.add_folder(path);
    }
    search_path_.is_complete = false;
  }

  /// `experiment=big` picks a file, where `seed=3` sets a value.
  [[nodiscard]] bool names_group(const Override& change, const ConfigFile& primary) const {
    if (change.value.is_map()) return false;
    if (search_path_.has_group(change.key) || change.package || change.key.find('/') != std::string::npos)
      return true;
    const auto lists_it = [&change](const Entry& entry) {
      return entry.is_group && entry.group_path() == change.key;
    };
    return std::ranges::any_of(read_entries(primary.defaults), lists_it);
  }

  void merge_config(const std::string& name, const std::vector<Override>& choices) {
    DefaultsList list = expand_defaults(search_path_, name, choices);
    std::ranges::move(list.unread, std::back_inserter(result_.obstacles));
    for (const Layer& layer : list.layers) merged_.merge(layer.config->content, layer.package);
  }

  void apply(const Override& change) {
    const bool is_hydras = change.key == "hydra" || change.key.starts_with("hydra.");
    const bool has_all_keys = is_whole_ && result_.obstacles.empty();
    const Node* old = merged_.root.find(change.key);
    const bool may_name_group = change.key.find('.') == std::string::npos && !is_hydras &&
                                change.kind != Override::Kind::force && names_options(change.value) &&
                                (old == nullptr || old->is_map());
    if (may_name_group && (!has_all_keys || !search_path_.is_complete)) {
      result_.obstacles.push_back({fmt::format("{} may pick a config from a group whose folder is not there",
                                               in_quotes(shown_word(change.word.text))),
                                   change.word.position, change.key});
    }
    if (merged_.apply(change, has_all_keys && !is_hydras) || is_hydras || !result_.obstacles.empty()) return;
    result_.notes.push_back(fmt::format("the config has no {}, so if this is all of it, Hydra stops at {}{}",
                                        in_quotes(change.key), in_quotes(shown_word(change.word.text)),
                                        change.kind == Override::Kind::change ? " for want of a +" : ""));
  }

  /// Each key that a sweep varies is unsettled.
  void apply_sweeps(const std::vector<Override>& changes) {
    const Node* mode = merged_.root.find_path("hydra.mode");
    if (!arguments_.is_multirun && (mode == nullptr || mode->text != "MULTIRUN")) {
      const auto sweep = std::ranges::find_if(changes, &Override::is_sweep);
      if (sweep == changes.end()) return;
      throw Obstacle{
          fmt::format("Hydra stops at {}: a sweep needs --multirun", in_quotes(shown_word(sweep->word.text))),
          sweep->word.position};
    }
    const Node* found = merged_.root.find_path("hydra.sweeper.params");
    const Node parameters = found != nullptr ? *found : Node();
    for (const Node& parameter : parameters.items) {
      const Override swept = parse_override({parameter.key + "=" + parameter.text, parameter.position, true});
      if (std::ranges::count(changes, swept.key, &Override::key) > 0) continue;
      if (search_path_.has_group(swept.key)) {
        throw Obstacle{
            fmt::format("the sweep varies the group {}; check each of its jobs", in_quotes(swept.key)),
            parameter.position};
      }
      merged_.apply(swept, false);
    }
  }

  const ShellCommand& command_;
  Arguments arguments_;
  Primary primary_;
  bool is_whole_ = false;  ///< rather than a file that may have been cut from a config
  SearchPath search_path_;
  bool first_is_whole_job_;
  std::vector<Override> choices_;
  MergedConfig merged_;
  Composition result_;
};

}  // namespace

Composition compose(const std::vector<Node>& documents, const ShellCommand& command,
                    bool first_is_whole_job) {
  return Composer(command, first_is_whole_job).run(documents);
}

}  // namespace profsim::hydra
