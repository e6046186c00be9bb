#include "hosts/lightning/profiler_section.hpp"

#include <algorithm>

#include "document/emit.hpp"
#include "document/overlay.hpp"

namespace profsim::hosts::lightning {
namespace {

bool holds_arguments(std::string_view key) { return key == "init_args" || key == "dict_kwargs"; }

}  // namespace

ProfilerSection::ProfilerSection(Style style, ConfigEditor& editor)
    : style_(style),
      editor_(editor),
      trainer_(editor.origin_of("trainer")),
      home_(editor.origin_of("profiler")) {
  if (trainer_ && trainer_->name().find('.') != std::string::npos) trainer_.reset();
  if (!trainer_ && !editor.configs().empty()) trainer_ = {editor.configs().back(), {"trainer"}};
  // A job with no profiler has its findings placed at the trainer.
  const bool is_absent =
      !home_ || (trainer_ && home_->file == trainer_->file && home_->path == trainer_->path);
  if (is_absent) home_ = trainer_ ? std::optional(trainer_->inner({"profiler"})) : std::nullopt;
}

std::string ProfilerSection::flag_for(const std::string& option) const {
  return (style_ == Style::hydra ? "++trainer." : "--trainer.") + option;
}

std::string ProfilerSection::flag_for(const KeyPath& path) const {
  return flag_for(joined(KeyPath{"profiler"} + path, "."));
}

std::vector<Entry> ProfilerSection::entries() const {
  std::vector<Entry> found;
  if (!home_) return found;
  found.push_back(*home_);
  for (const std::string& file :
       home_->name() == "profiler" ? editor_.configs() : std::vector<std::string>{}) {
    const Entry other{file, home_->path};
    if (file != home_->file && editor_.value_at(other)) found.push_back(other);
  }
  return found;
}

std::optional<Node> ProfilerSection::flag_section() const {
  const std::optional<Word> word = editor_.launch().value_of(flag_for(KeyPath{}));
  if (!word) return std::nullopt;
  if (word->unresolved) throw CannotEdit("the profiler comes from outside the script");
  return value_node({word->text}, word->text, "profiler");
}

Node ProfilerSection::merged() const {
  Node section;
  for (const Entry& entry : entries()) overlay(section, editor_.value_at(entry).value_or(Node()));
  if (std::optional<Node> given = flag_section()) overlay(section, std::move(*given));
  if (section.is_scalar()) {
    const Node name = section;
    section = Node::map();
    section.set(class_key(), name);
  }
  if (!section.is_map()) section = Node::map();
  const std::string lead = flag_for(KeyPath{}).substr(style_ == Style::hydra ? 2 : 0) + ".";
  for (const std::string& flag : editor_.launch().flags()) {
    if (!flag.starts_with(lead)) continue;
    const Word word = *editor_.launch().value_of(flag);
    put_entry(section, split_key(flag.substr(lead.size())), value_node(word, word.text, ""));
  }
  return section;
}

std::string ProfilerSection::class_path() const { return value_at({class_key()}).value_or(Node()).text; }

std::optional<Node> ProfilerSection::value_at(const KeyPath& path) const {
  const Node section = merged();
  const Node* value = find_entry(section, path);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::vector<KeyPath> ProfilerSection::arguments() const {
  std::vector<KeyPath> paths;
  for (const Node& item : merged().items) {
    if (style_ == Style::cli && holds_arguments(item.key)) {
      for (const Node& inner : item.items) paths.push_back({item.key, inner.key});
    } else if (item.key != class_key() && !item.key.starts_with('_')) {
      paths.push_back({item.key});
    }
  }
  return paths;
}

KeyPath ProfilerSection::path_of(const std::string& argument) const {
  for (const KeyPath& path : arguments()) {
    if (path.back() == argument) return path;
  }
  return style_ == Style::cli ? KeyPath{"init_args", argument} : KeyPath{argument};
}

void ProfilerSection::store_in_flag(const Node& section) {
  editor_.launch().set(flag_for(KeyPath{}),
                       style_ == Style::cli || section.is_scalar() ? flag_value(section) : to_flow(section));
}

void ProfilerSection::set_name(const std::string& name) {
  if (flag_section() || !home_) return store_in_flag(Node::string(name));
  editor_.set(entries().back(), Node::string(name));
}

void ProfilerSection::set_class(const std::string& path) {
  const Node name = Node::string(path);
  if (editor_.change({.flag = flag_for(KeyPath{class_key()})}, name)) return;
  const std::optional<Node> given = flag_section();
  const bool is_in_flag = given || !home_;
  Node section = is_in_flag ? given.value_or(Node()) : editor_.value_at(entries().back()).value_or(Node());
  if (section.is_map()) return set({class_key()}, name);
  if (is_in_flag && style_ == Style::cli) return store_in_flag(name);
  section = Node::map();
  section.set(class_key(), name);
  is_in_flag ? store_in_flag(section) : editor_.set(entries().back(), section);
}

void ProfilerSection::set(const KeyPath& path, const Node& value, const std::string& key) {
  if (editor_.change({key, path, flag_for(path)}, value)) return;
  std::optional<Node> given = flag_section();
  if (given && given->is_map()) {
    put_entry(*given, path, value);
    return store_in_flag(*given);
  }
  if (given || !home_ || editor_.launch().value_of(flag_for(KeyPath{class_key()})))
    return editor_.launch().set(
        flag_for(path), style_ == Style::cli || value.is_scalar() ? flag_value(value) : to_flow(value));
  Entry target = *home_;
  for (const Entry& entry : entries()) {
    if (editor_.value_at(entry.inner(path)) || editor_.value_at(entry.inner({class_key()}))) target = entry;
  }
  editor_.set(target.inner(path), value);
}

void ProfilerSection::erase(const KeyPath& path) {
  const std::string own = flag_for(path).substr(style_ == Style::hydra ? 2 : 0);
  for (const std::string& flag : editor_.launch().flags()) {
    if (flag == own || flag.starts_with(own + ".")) editor_.launch().remove(flag);
  }
  if (std::optional<Node> given = flag_section(); given && find_entry(*given, path) != nullptr) {
    put_entry(*given, path, std::nullopt);
    store_in_flag(*given);
  }
  for (const Entry& entry : entries()) {
    const std::optional<Node> holder = editor_.value_at(entry.inner(path).outer());
    if (!holder || holder->find(path.back()) == nullptr) continue;
    const bool is_last = path.size() == 2 && holds_arguments(path.front()) && holder->items.size() == 1;
    editor_.erase(is_last ? entry.inner({path.front()}) : entry.inner(path));
  }
}

void ProfilerSection::show() {
  for (const Entry& entry : entries())
    editor_.show(entry, words("class_path", "_target_", "dirpath", "filename", "dir_name"));
}

}  // namespace profsim::hosts::lightning
