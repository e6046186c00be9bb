#include "document/overlay.hpp"

#include <algorithm>
#include <unordered_map>

#include "document/emit.hpp"
#include "document/limits.hpp"
#include "document/parse.hpp"
#include "document/spelling.hpp"
#include "document/text_file.hpp"

namespace profsim {
namespace {

void place_all(Node& node, const Position& position) {
  node.position = node.key_position = position;
  for (Node& item : node.items) place_all(item, position);
}

void collect_settings(const Node* before, const Node& after, const std::string& path,
                      std::vector<std::string>& settings) {
  if (!after.is_map() || (before != nullptr && !before->is_map())) {
    if (before == nullptr || to_flow(*before) != to_flow(after))
      settings.push_back(path + "=" + to_flow(after));
    return;
  }
  const std::string prefix = path.empty() ? "" : path + ".";
  for (const Node& item : after.items) {
    collect_settings(before != nullptr ? before->find(item.key) : nullptr, item, prefix + item.key, settings);
  }
  if (before == nullptr) return;
  for (const Node& item : before->items) {
    if (after.find(item.key) == nullptr) settings.push_back(prefix + item.key + "=null");
  }
}

}  // namespace

void overlay(Node& base, Node later) {
  if (!base.is_map() || !later.is_map()) {
    base = std::move(later);
    return;
  }
  std::unordered_map<std::string, std::size_t> index_of;
  for (std::size_t index = 0; index < base.items.size(); ++index) index_of[base.items[index].key] = index;
  for (Node& item : later.items) {
    const auto found = index_of.find(item.key);
    if (found == index_of.end()) {
      base.push_back(std::move(item));
    } else {
      overlay(base.items[found->second], std::move(item));
    }
  }
}

Node parse_setting(std::string_view setting) {
  const Position flag = Position::in("--set " + valid_utf8(setting));
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) throw BadInput(flag, "expected KEY=VALUE, such as data.train=100");
  std::string_view path = trimmed(setting.substr(0, equals));
  if (static_cast<std::size_t>(std::ranges::count(path, '.')) >= limits::nesting_depth) {
    throw BadInput(flag, "the key has too many parts");
  }
  Node node;
  try {
    node = parse_yaml(setting.substr(equals + 1), flag);
  } catch (const BadInput& error) {
    throw BadInput(flag, error.cause);
  }
  for (std::size_t dot = 0; dot != std::string_view::npos; path = path.substr(0, dot)) {
    dot = path.rfind('.');
    Node parent = Node::map();
    parent.set(path.substr(dot + 1), std::move(node));
    node = std::move(parent);
  }
  place_all(node, flag);
  return node;
}

std::vector<std::string> settings_between(const Node& before, const Node& after) {
  std::vector<std::string> settings;
  collect_settings(&before, after, "", settings);
  return settings;
}

}  // namespace profsim
