#pragma once

#include "hosts/lightning/config.hpp"
#include "readers/edit/config_editor.hpp"

namespace profsim::hosts::lightning {

/// A config's profiler, to be changed: a section of one file or several, the value of a flag, or dotted
/// flags.
class ProfilerSection {
 public:
  ProfilerSection(Style style, ConfigEditor& editor);

  /// Where the Trainer's options are, if in a file.
  [[nodiscard]] const std::optional<Entry>& trainer() const { return trainer_; }
  [[nodiscard]] std::string flag_for(const std::string& option) const;

  /// The class's path, or a name such as "simple". Empty if there is none.
  [[nodiscard]] std::string class_path() const;
  /// A name such as "pytorch" takes the place of all that was there.
  void set_name(const std::string& name);
  void set_class(const std::string& path);

  /// Each argument's path in the section.
  [[nodiscard]] std::vector<KeyPath> arguments() const;
  /// Where the argument is, or else where a new one goes.
  [[nodiscard]] KeyPath path_of(const std::string& argument) const;
  [[nodiscard]] std::optional<Node> value_at(const KeyPath& path) const;

  /// `key` is the scenario's, by which a value from another file is found. It may be empty.
  void set(const KeyPath& path, const Node& value, const std::string& key = "");
  void erase(const KeyPath& path);

  /// Has the lines to paste hold the whole section.
  void show();

 private:
  [[nodiscard]] std::string class_key() const { return style_ == Style::hydra ? "_target_" : "class_path"; }
  [[nodiscard]] std::string flag_for(const KeyPath& path) const;
  /// The section in each file that has it, the one that holds last.
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] std::optional<Node> flag_section() const;
  [[nodiscard]] Node merged() const;
  void store_in_flag(const Node& section);

  Style style_;
  ConfigEditor& editor_;
  std::optional<Entry> trainer_;
  std::optional<Entry> home_;
};

}  // namespace profsim::hosts::lightning
