#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "document/node.hpp"
#include "readers/mend.hpp"
#include "scenario/choices.hpp"
#include "stack/version.hpp"

namespace profsim {

/// The tag of a value that the file does not settle, such as `${oc.env:STEPS}` or `$STEPS`.
inline constexpr std::string_view unresolved_tag = "?unresolved";
/// The tag of a flag, or its value, that a script passes on only some of its paths.
inline constexpr std::string_view conditional_tag = "?conditional";

/// False for those, and for a value under one of the user's own tags, such as `!include`.
inline bool is_settled(const Node& node) { return node.tag.empty(); }

/// The map's value, unless the map or the value is absent or null.
const Node* child(const Node* map, std::string_view key);

/// Whether the tree has a value at one of these dotted paths.
bool has_any(const Node& tree, std::initializer_list<std::string_view> paths);
/// Whether a map at any depth has this key.
bool holds_key(const Node& tree, std::string_view key);

/// The node at a dotted path, with maps made on the way.
Node& make_path(Node& root, std::string_view path);

/// Where a trainer's options were seen, which says how much of the job was seen with them.
enum class Witness : std::uint8_t {
  config,  ///< the user's own code may still change them, and runs unseen
  source,  ///< the call that passes them, in a program that is read too
  object,  ///< a live trainer, which has accepted and resolved them
  run      ///< the same, in a job that was watched to its end
};
constexpr auto spellings(Witness /*tag*/) { return words("config", "source", "object", "run"); }

/// A scenario's document, as a reader puts it together from a config. Each value keeps its place there.
class Draft {
 public:
  /// Sets a value that follows from `source`, or with none, from the config as a whole.
  void set(std::string_view key, Node value, const Node* source = nullptr);
  /// Findings about this section point at `source`.
  void section(std::string_view key, const Node* source);
  /// Each of these does nothing for a null source. A number that is not settled becomes a missing fact.
  void copy_number(std::string_view key, const Node* source);
  void copy_text(std::string_view key, const Node* source);
  /// Empty for a null source, or for one that is not settled, which makes `key` a missing fact.
  std::optional<bool> read_switch(std::string_view key, const Node* source);

  /// The answer depends on `what`, which `--set key=...` supplies.
  void lacks(std::string_view key, const std::string& what, const Node* source);
  void lacks_value(std::string_view key, const Node& source);
  /// No setting can make up for this.
  void cannot_tell(const std::string& reason, const Node* source);
  /// The trainer itself rejects `source`.
  void refuse(JobError error, const std::string& cause, const Node& source, Mend cure = {});

  /// Whether profiling is on in what has been read so far, or a setting turns it on.
  [[nodiscard]] bool may_profile() const;
  /// Whether the user has said which trainer this is, so that the input need not show it.
  [[nodiscard]] bool host_is_named() const { return settings.find("host") != nullptr; }
  /// The package's release, where a setting or what has been read gives it.
  [[nodiscard]] std::optional<Version> pinned_release(std::string_view package) const;

  Node tree = Node::map();
  Node settings = Node::map();       ///< the scenario keys that will be laid over the tree
  bool is_of_other_trainer = false;  ///< one that is not modelled, so that the tree only says so
  Mend mend;                         ///< for what is refused
  std::vector<std::string> notes;
  std::vector<std::string> files;  ///< that the given files led to
  Witness witness = Witness::config;
  bool may_resume = false;  ///< the job loads a checkpoint if it finds one
};

}  // namespace profsim
