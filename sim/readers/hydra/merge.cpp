#include "readers/hydra/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "document/emit.hpp"
#include "document/limits.hpp"
#include "document/numbers.hpp"
#include "document/quoting.hpp"
#include "document/spelling.hpp"
#include "readers/draft.hpp"
#include "readers/hydra/obstacle.hpp"

namespace profsim::hydra {
namespace {

constexpr std::size_t most_work = 10 * limits::value_count;
constexpr std::size_t most_depth = 2 * limits::nesting_depth;

bool is_missing(const Node& node) { return node.is_scalar() && node.text == "???"; }
bool is_container(const Node& node) { return node.is_map() || node.is_list(); }
bool is_reference(const Node& node) {
  return node.is_scalar() && node.text.starts_with("${") && node.text.ends_with('}');
}

std::vector<std::string> split_key(std::string_view key) {
  std::vector<std::string> parts;
  while (!key.empty()) {
    const std::string_view part = key.substr(0, key.find_first_of(".[]"));
    if (!part.empty()) parts.emplace_back(part);
    key.remove_prefix(std::min(key.size(), part.size() + 1));
  }
  return parts;
}

Node* member(Node& node, const std::string& key) {
  if (!node.is_list()) return node.find(key);
  const std::size_t index = parse_digits<std::size_t>(key).value_or(node.items.size());
  return index < node.items.size() ? &node.items[index] : nullptr;
}

void replace_value(Node& base, Node later) {
  later.key = base.key;
  base = std::move(later);
}

[[noreturn]] void stop_at(const Override& change, const std::string& reason) {
  throw Obstacle{fmt::format("Hydra stops at {}: {}", in_quotes(shown_word(change.word.text)), reason),
                 change.word.position};
}

[[noreturn]] void stop_at_new_key(const Override& change, const std::string& key) {
  stop_at(change,
          fmt::format("no config has the key {}; to add it, write + before the override", in_quotes(key)));
}

}  // namespace

void MergedConfig::spend(std::size_t count, const Position& position) {
  work_ += count;
  if (work_ <= most_work) return;
  throw BadInput(position,
                 fmt::format("composing the configs is past the limit of {} values", grouped(most_work)));
}

void MergedConfig::charge(const Node& value, std::size_t depth) {
  if (depth > most_depth)
    throw BadInput(value.position, fmt::format("nested deeper than the limit of {} levels", most_depth));
  spend(1 + (value.text.size() + value.key.size()) / 16, value.position);
  for (const Node& item : value.items) charge(item, depth + 1);
}

const Node* MergedConfig::select(const Path& path, std::size_t depth) {
  Node* node = &root;
  for (auto part = path.begin(); part != path.end(); ++part) {
    spend(node->items.size() / 16, node->position);
    node = member(*node, *part);
    if (node == nullptr) return nullptr;
    if (!is_reference(*node)) continue;
    const std::string_view inside = trimmed(std::string_view(node->text).substr(2, node->text.size() - 3));
    if (inside.find_first_of(":${}") != std::string_view::npos || depth > most_depth) return node;
    const auto dot_count =
        static_cast<std::ptrdiff_t>(std::min(inside.find_first_not_of('.'), inside.size()));
    if (dot_count > part + 1 - path.begin()) return nullptr;
    Path target(path.begin(), dot_count == 0 ? path.begin() : part + 1 - dot_count);
    for (std::string& each : split_key(inside)) target.push_back(std::move(each));
    target.insert(target.end(), part + 1, path.end());
    spend(target.size(), node->position);
    return select(target, depth + 1);
  }
  return node;
}

void MergedConfig::merge_maps(Node& base, const Node& later, Path& path, const Override* closed_to) {
  spend(base.items.size() / 4, later.position);
  std::unordered_map<std::string, std::size_t> index_of;
  for (std::size_t index = 0; index < base.items.size(); ++index) index_of[base.items[index].key] = index;
  for (const Node& item : later.items) {
    path.push_back(item.key);
    if (const auto found = index_of.find(item.key); found != index_of.end()) {
      merge_values(base.items[found->second], item, path, closed_to);
    } else if (closed_to != nullptr) {
      stop_at_new_key(*closed_to, joined(path, "."));
    } else {
      base.push_back(item);
    }
    path.pop_back();
  }
}

void MergedConfig::merge_values(Node& base, const Node& later, Path& path, const Override* closed_to) {
  // What is merged into a reference goes into a copy of the section that it refers to at that time.
  if (const Node* target =
          is_reference(base) && (is_container(later) || is_missing(later)) ? select(path) : nullptr) {
    if (is_container(*target)) {
      charge(*target, path.size());
      replace_value(base, *target);
    } else if (is_reference(*target) && later.is_map()) {
      base.tag = unresolved_tag;
    }
  }
  if (is_missing(later) || (later.is_map() && base.tag == unresolved_tag)) return;
  if (is_container(base) && is_container(later) && base.kind != later.kind) {
    throw Obstacle{fmt::format("Hydra stops here: {} is a list in one config and a map in another",
                               in_quotes(joined(path, "."))),
                   later.position};
  }
  if (base.is_map() && later.is_map()) return merge_maps(base, later, path, closed_to);
  replace_value(base, later);
}

void MergedConfig::merge(const Node& content, const std::string& package) {
  const Path parts = split_key(package);
  charge(content, parts.size());
  Node placed = content;
  for (std::size_t depth = parts.size(); depth > 0; --depth) {
    Node parent{.kind = Node::Kind::map, .position = content.position};
    parent.set(parts[depth - 1], std::move(placed));
    placed = std::move(parent);
  }
  if (!placed.is_map())
    throw Obstacle{"Hydra stops here: a list needs a package to go into", content.position};
  Path path;
  merge_maps(root, placed, path, nullptr);
}

bool MergedConfig::remove(const Override& change, const Path& path, bool is_closed) {
  const Node* old = select(path);
  if (old == nullptr || old->is_null() || is_missing(*old)) {
    if (is_closed) stop_at(change, "there is no such value to remove");
    return false;
  }
  Node* parent = &root;
  for (auto part = path.begin(); part + 1 != path.end() && parent != nullptr; ++part)
    parent = member(*parent, *part);
  if (parent == nullptr || !parent->is_map()) {
    throw Obstacle{
        fmt::format("{} reaches into a list or a reference", in_quotes(shown_word(change.word.text))),
        change.word.position};
  }
  if (!is_settled(change.value)) {
    replace_value(*parent->find(path.back()), change.value);
    return true;
  }
  if (!change.value.is_null() && to_flow(change.value) != to_flow(*old) &&
      (!old->is_scalar() || old->text != change.value.text))
    stop_at(change, "the value to remove is another");
  parent->erase(path.back());
  return true;
}

bool MergedConfig::update(const Override& change, Path path, bool is_closed) {
  bool is_taken = true;
  const bool adds = change.kind != Override::Kind::change;
  Node* node = &root;
  for (const std::string& part : path) {
    spend(node->items.size() / 16, change.word.position);
    // OmegaConf's releases differ here: some follow the reference, and some replace it.
    if (is_reference(*node) || !is_settled(*node)) {
      throw Obstacle{
          fmt::format("{} sets a key inside {}, which is {}; override the section that it stands for",
                      in_quotes(shown_word(change.word.text)), in_quotes(node->key),
                      in_quotes(shown_word(node->text))),
          change.word.position};
    }
    if (!is_container(*node)) {
      replace_value(
          *node,
          {.kind = Node::Kind::map, .position = change.word.position, .key_position = change.word.position});
    }
    Node* next = member(*node, part);
    if (next == nullptr && node->is_list()) stop_at(change, "the list has no such item");
    if (next == nullptr && !adds && is_closed) stop_at_new_key(change, change.key);
    is_taken &= next != nullptr || adds;
    node = next != nullptr ? next : &node->set(part, Node());
  }
  if (is_container(*node) && is_container(change.value)) {
    merge_values(*node, change.value, path, is_closed && !adds ? &change : nullptr);
  } else {
    replace_value(*node, change.value);
  }
  return is_taken;
}

bool MergedConfig::apply(const Override& change, bool is_closed) {
  const Path path = split_key(change.key);
  if (path.empty()) stop_at(change, "it names no key");
  charge(change.value, path.size());
  if (change.kind == Override::Kind::remove) return remove(change, path, is_closed);
  if (change.kind == Override::Kind::add && is_closed && !is_container(change.value) &&
      is_settled(change.value)) {
    const Node* old = select(path);
    if (old != nullptr && !old->is_null() && !is_missing(*old))
      stop_at(change, "the key has a value already; leave the + out, or write ++");
  }
  return update(change, path, is_closed);
}

}  // namespace profsim::hydra
