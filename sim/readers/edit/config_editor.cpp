#include "readers/edit/config_editor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/emit.hpp"
#include "document/quoting.hpp"
#include "document/spelling.hpp"
#include "document/text_file.hpp"
#include "document/values.hpp"
#include "readers/edit/toml_edit.hpp"

namespace profsim {
namespace {

bool is_at(const Position& left, const Position& right) {
  return left.line == right.line && left.column == right.column;
}

/// Finds the entry that a value of the scenario was read from.
struct OriginSearch {
  void visit(const Node& node, KeyPath& path) {
    const bool has_key = !path.empty() && key_is_here && is_at(node.key_position, read.key_position);
    const bool has_value = value_is_here && is_at(node.position, read.position);
    int score = (has_key ? 4 : 0) + (has_value ? 2 : 0);
    // A file that is a section by itself begins where its first key does.
    if (path.empty() && has_value && read.is_map()) score = 7;
    // A section that is only a reference is changed where it is written out.
    if (has_key && !has_value && read.is_map() && node.text.starts_with("${")) score = 1;
    // An alias repeats its anchor's positions, and comes later.
    if (score > 0 && score >= best_score) std::tie(best_score, best) = std::pair(score, path);
    if (!node.is_map()) return;
    for (const Node& item : node.items) {
      path.push_back(item.key);
      visit(item, path);
      path.pop_back();
    }
  }

  const Node& read;
  bool key_is_here = false;
  bool value_is_here = false;
  int best_score = 0;
  KeyPath best;
};

std::size_t depth_present(const Node& root, KeyPath path) {
  while (!path.empty() && find_entry(root, path) == nullptr) path.pop_back();
  return path.size();
}

std::string toml_lines(const Node& root) {
  std::string text;
  for (const Node& table : root.items) {
    if (!table.is_map()) text.insert(0, fmt::format("{} = {}\n", table.key, to_json(table)));
    if (table.is_map()) text += fmt::format("[{}]\n", table.key);
    for (const Node& item : table.items) text += fmt::format("{} = {}\n", item.key, to_json(item));
  }
  return text;
}

/// Whether a `${...}` in the text may stand for this entry. A file may lie anywhere in the composed config.
bool refers_to(std::string_view text, const KeyPath& path) {
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string_view::npos;) {
    at += 2;
    std::string_view body = trimmed(text.substr(at, text.find_first_of("},$", at) - at));
    body.remove_prefix(body.rfind(':') + 1);
    const bool is_relative = body.starts_with('.');
    const KeyPath target = split_key(body.substr(std::min(body.find_first_not_of('.'), body.size())));
    const auto [rest_of_target, rest_of_path] =
        std::mismatch(target.rbegin(), target.rend(), path.rbegin(), path.rend());
    if (rest_of_path == path.rend() || (is_relative && rest_of_target == target.rend())) return true;
  }
  return false;
}

}  // namespace

std::string flag_value(const Node& value) { return value.is_scalar() ? value.text : to_json(value); }

ConfigEditor::ConfigEditor(const Node& document, Patch& patch, std::vector<std::string> configs,
                           LaunchEditor launch, Mend mend)
    : document_(document),
      patch_(patch),
      original_(patch),
      configs_(std::move(configs)),
      launch_(std::move(launch)),
      mend_(std::move(mend)) {}

const ConfigEditor::Parsed& ConfigEditor::parsed(const std::string& text) const {
  if (const auto seen = std::ranges::find(parsed_, text, &Parsed::text); seen != parsed_.end()) return *seen;
  for (const TextFormat* format : {&toml_format(), &yaml_format()}) {
    try {
      Node tree = format->parse(text, {});
      if (tree.is_map()) return parsed_.emplace_back(Parsed{text, format, std::move(tree)});
    } catch (const BadInput&) {
      // It is in another format.
    }
  }
  return parsed_.emplace_back(Parsed{text});
}

const TextFormat* ConfigEditor::format_of(const std::string& file) const {
  return parsed(patch_.file(file).text()).format;
}

const Node& ConfigEditor::tree_of(const std::string& file) const {
  return parsed(patch_.file(file).text()).tree;
}

std::optional<Entry> ConfigEditor::origin_of(std::string_view key) const {
  const Node* read = document_.find_path(key);
  if (read == nullptr || flag_of(key)) return std::nullopt;
  std::optional<Entry> found;
  int best_score = 0;
  for (const Position* place : {&read->key_position, &read->position}) {
    const std::string file = place->file();
    const TextFormat* format = place->line > 0 ? format_of(file) : nullptr;
    if (format == nullptr) continue;
    const EditedFile* earlier = original_.find(file);
    const std::string text =
        earlier != nullptr ? earlier->text() : decode_text(patch_.file(file).original_bytes(), *place).text;
    OriginSearch search{*read, read->key_position.file() == file, read->position.file() == file};
    KeyPath path;
    search.visit(parsed(text).tree, path);
    if (search.best_score > best_score) found = {file, search.best};
    best_score = std::max(best_score, search.best_score);
  }
  return found;
}

std::optional<std::string> ConfigEditor::flag_of(std::string_view key) const {
  const Node* read = document_.find_path(key);
  return read != nullptr && read->key_position.source ? launch_.flag_at(read->key_position) : std::nullopt;
}

std::optional<Node> ConfigEditor::value_at(const Entry& entry) const {
  const Node* value = find_entry(tree_of(entry.file), entry.path);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

void ConfigEditor::require_unreferenced(const Entry& entry) const {
  for (const std::string& file : configs_) {
    if (refers_to(patch_.file(file).text(), entry.path))
      throw CannotEdit(fmt::format("another setting in {} refers to {}, and would change too", file,
                                   in_quotes(entry.name())));
  }
}

void ConfigEditor::set_in_place(const Entry& entry, const std::optional<Node>& value) {
  const TextFormat* format = format_of(entry.file);
  if (format == nullptr || entry.path.empty())
    throw CannotEdit("all of " + entry.file + " would have to be replaced");
  if (value_at(entry).value_or(Node()).is_scalar()) require_unreferenced(entry);
  EditedFile& file = patch_.file(entry.file);
  file.replace(with_entry(*format, file.text(), entry.path, value));
}

void ConfigEditor::set(const Entry& entry, const Node& value) {
  const std::optional<Node> old = value_at(entry);
  if (old && old->is_map() && value.is_map()) {
    for (const Node& item : value.items) set(entry.inner({item.key}), item);
    for (const Node& item : old->items) {
      if (value.find(item.key) == nullptr) erase(entry.inner({item.key}));
    }
    return;
  }
  if (old && old->text.find("${") != std::string::npos && old->text != value.text)
    throw CannotEdit(fmt::format("{} refers to a value that other settings or your code may read",
                                 in_quotes(entry.name())));
  set_in_place(entry, value);
  shown_.push_back(entry);
}

void ConfigEditor::erase(const Entry& entry) {
  if (!value_at(entry)) return;
  set_in_place(entry, std::nullopt);
  erased_.push_back(entry);
}

void ConfigEditor::rename(const Entry& entry, const std::string& name) {
  require_unreferenced(entry);
  EditedFile& file = patch_.file(entry.file);
  file.replace(with_key_renamed(*format_of(entry.file), file.text(), entry.path, name));
  erased_.push_back(entry);
  shown_.push_back(entry.outer().inner({name}));
}

bool ConfigEditor::change(const Setting& setting, const Node& value) {
  const Node* read = setting.key.empty() ? nullptr : document_.find_path(setting.key);
  if (read != nullptr && read->position.file().starts_with("--set"))
    throw CannotEdit(fmt::format("{} is given by --set, and not by a file", setting.key));
  const std::string flag =
      setting.flag.substr(std::min(setting.flag.find_first_not_of('+'), setting.flag.size()));
  if (const std::optional<Word> word = flag.empty() ? std::nullopt : launch_.value_of(flag)) {
    if (value.is_null()) give_up(flag, Node::plain(word->text));
    value.is_null() ? launch_.remove(flag) : launch_.set(flag, flag_value(value));
    return true;
  }
  // A value may also be placed at a section or at another key, from which it was worked out.
  const std::optional<Entry> origin = read != nullptr ? origin_of(setting.key) : std::nullopt;
  if (!origin || origin->path.empty() || setting.path.empty()) return false;
  const bool is_own = folded(split_key(origin->name()).back()) == folded(setting.path.back());
  if (!is_own && origin->path != split_key(setting.key)) return false;
  if (const std::optional<Node> old = value_at(*origin); old && value.is_null())
    give_up(origin->name(), *old);
  value.is_null() ? erase(*origin) : set(*origin, value);
  return true;
}

void ConfigEditor::put(const Setting& setting, const Node& value) {
  if (change(setting, value)) return;
  std::optional<Entry> best;
  std::size_t best_depth = 0;
  for (const std::string& file : setting.path.empty() ? std::vector<std::string>{} : configs_) {
    const std::size_t depth = depth_present(tree_of(file), setting.path);
    if (depth >= best_depth) std::tie(best_depth, best) = std::pair(depth, Entry{file, setting.path});
  }
  if (best) return value.is_null() ? erase(*best) : set(*best, value);
  if (value.is_null()) return;
  if (setting.flag.empty())
    throw CannotEdit(fmt::format("no file was given that could hold {}", setting.key));
  launch_.set(setting.flag, flag_value(value));
}

void ConfigEditor::give_up(const std::string& name, const Node& value) {
  std::string text = name;
  if (value.is_scalar() && !value.text.empty() && is_count_or_switch(value.text)) text += "=" + value.text;
  if (std::ranges::count(patch_.given_up, text) == 0) patch_.given_up.push_back(std::move(text));
}

std::string ConfigEditor::leave_out_own_text(Node& lines, const std::string& old_text) const {
  const auto is_own_text = [&](const Node& value) {
    return value.is_scalar() && !is_count_or_switch(value.text) &&
           old_text.find(value.text) != std::string::npos &&
           std::ranges::count(quoted_keys_, value.key) == 0 && value.text != mend_.word;
  };
  std::string comment;
  std::erase_if(lines.items, [&](const Node& item) {
    const bool goes = is_own_text(item) || (item.is_list() && !item.items.empty());
    if (goes) comment += fmt::format("# and keep {}\n", printable(item.key));
    return goes;
  });
  for (Node& item : lines.items) comment += leave_out_own_text(item, old_text);
  return comment;
}

void ConfigEditor::finish() {
  const std::vector<const EditedFile*> changed = patch_.changed_files();
  for (const EditedFile* file : changed) {
    const auto is_here = [file](const Entry& entry) { return is_same_file(entry.file, file->name()); };
    Node lines = Node::map();
    for (const Entry& entry : shown_) {
      const std::optional<Node> value = is_here(entry) ? value_at(entry) : std::nullopt;
      if (value && entry.path.empty()) lines = *value;
      if (value && !entry.path.empty()) put_entry(lines, entry.path, value);
    }
    const std::string kept =
        quoted_keys_.empty() ? "" : leave_out_own_text(lines, decode_text(file->original_bytes(), {}).text);
    std::string text = lines.items.empty()                         ? ""
                       : format_of(file->name()) == &toml_format() ? toml_lines(lines)
                                                                   : to_config_yaml(lines);
    text += kept;
    for (const Entry& entry : erased_) {
      if (is_here(entry) && !value_at(entry) && value_at(entry.outer()))
        text += fmt::format("# and remove {}\n", printable(joined(entry.path, ".")));
    }
    if (!text.empty() && changed.size() > 1)
      text.insert(0, fmt::format("# in {}\n", printable(file->name())));
    patch_.paste += text;
  }
  patch_.paste += launch_.paste();
}

}  // namespace profsim
