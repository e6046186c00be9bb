#pragma once

#include <optional>
#include <string>
#include <vector>

#include "document/edit/entry_edit.hpp"
#include "readers/edit/launch_editor.hpp"
#include "readers/mend.hpp"

namespace profsim {

/// A place in one of a job's YAML, JSON or TOML files. Nothing need be there yet.
struct Entry {
  std::string file;
  KeyPath path;

  [[nodiscard]] Entry inner(const KeyPath& more) const { return {file, path + more}; }
  [[nodiscard]] Entry outer() const { return {file, {path.begin(), path.end() - 1}}; }
  [[nodiscard]] std::string name() const { return path.empty() ? "" : path.back(); }
};

/// One of a trainer's settings, in each way that it can be given.
struct Setting {
  std::string key;   ///< in the scenario, whose origin says where it is given now; may be empty
  KeyPath path;      ///< in a config
  std::string flag;  ///< on the command line, as LaunchEditor names it; may be empty
};

/// Makes a fix in the files that a job was read from. Each change throws CannotEdit.
class ConfigEditor {
 public:
  /// `document` is the job's scenario, with its origins. `configs` are the files that may take new keys.
  ConfigEditor(const Node& document, Patch& patch, std::vector<std::string> configs, LaunchEditor launch,
               Mend mend);

  LaunchEditor& launch() { return launch_; }
  [[nodiscard]] const std::vector<std::string>& configs() const { return configs_; }

  /// Where a scenario's key was read from, if that is an entry of a file.
  [[nodiscard]] std::optional<Entry> origin_of(std::string_view key) const;
  /// The same for a flag.
  [[nodiscard]] std::optional<std::string> flag_of(std::string_view key) const;
  /// The entry as it stands now.
  [[nodiscard]] std::optional<Node> value_at(const Entry& entry) const;

  void set(const Entry& entry, const Node& value);
  void erase(const Entry& entry);
  void rename(const Entry& entry, const std::string& name);

  /// Changes the setting where it is given now. False if that is nowhere. Null takes it out.
  bool change(const Setting& setting, const Node& value);
  /// The same, or else adds it: to the config that has most of its path, or with none to the launch.
  void put(const Setting& setting, const Node& value);

  /// Takes out or respells what the trainer refuses, as its reader said.
  void mend_refusal();
  [[nodiscard]] const Mend& mend() const { return mend_; }
  /// The last part of its key or flag.
  [[nodiscard]] std::string refused_name() const;

  /// Names a setting of the user's that the fix takes away or overrides.
  void give_up(const std::string& name, const Node& value);
  void advise(std::string advice) { patch_.advice = std::move(advice); }
  /// The lines to paste hold all of this section, and not just what changed. Of the user's own text they
  /// quote only what stands under these keys.
  void show(const Entry& section, Words quoted_keys) {
    shown_.push_back(section);
    quoted_keys_.assign(quoted_keys.begin(), quoted_keys.end());
  }

  /// Writes the patch's `paste`.
  void finish();

 private:
  struct Parsed {
    std::string text;
    const TextFormat* format = nullptr;  ///< null if the file is no map
    Node tree;
  };

  [[nodiscard]] const Parsed& parsed(const std::string& text) const;
  [[nodiscard]] const TextFormat* format_of(const std::string& file) const;
  [[nodiscard]] const Node& tree_of(const std::string& file) const;
  void set_in_place(const Entry& entry, const std::optional<Node>& value);
  void require_unreferenced(const Entry& entry) const;
  void mend_flag(const std::string& flag);
  void mend_entry(const Entry& entry, const Node& value);
  /// Takes the user's own text out of the lines to paste, and returns a comment that names it.
  std::string leave_out_own_text(Node& lines, const std::string& old_text) const;

  const Node& document_;
  Patch& patch_;
  Patch original_;  ///< which the document's positions refer to
  std::vector<std::string> configs_;
  LaunchEditor launch_;
  Mend mend_;
  std::vector<std::string> quoted_keys_;
  std::vector<Entry> shown_;
  std::vector<Entry> erased_;
  mutable std::list<Parsed> parsed_;  ///< each text that was seen, since one fix asks about it many times
};

/// A value as the word after a flag.
std::string flag_value(const Node& value);

}  // namespace profsim
