#include "readers/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "document/limits.hpp"
#include "document/numbers.hpp"
#include "document/spelling.hpp"
#include "readers/draft.hpp"

namespace profsim {
namespace {

/// The index of the brace that closes the reference which opens at `start`, or npos.
std::size_t closing_brace(std::string_view text, std::size_t start) {
  std::size_t depth = 0;
  for (std::size_t index = start + 1; index < text.size(); ++index) {
    if (text[index] == '{') ++depth;
    if (text[index] == '}' && --depth == 0) return index;
  }
  return std::string_view::npos;
}

/// Builds resolved copies, and leaves the document as it is.
class Resolver {
 public:
  explicit Resolver(const Node& root) : root_(root) { index(root); }

  Node resolved(const Node& node) {
    if (!node.is_scalar()) return resolved_collection(node);
    Node value = node;
    if (node.text == "???") value.tag = unresolved_tag;
    if (node.text.find("${") != std::string::npos && is_settled(node)) {
      const Visit visit(*this, node);
      value = expand(node.text, node);
      value.key = node.key;
      value.key_position = node.key_position;
    }
    charge(value, node);
    return value;
  }

 private:
  /// Marks a node as being resolved.
  struct Visit {
    Visit(Resolver& owner, const Node& node) : chain(owner.chain_) {
      if (const auto first = std::ranges::find(chain, &node); first != chain.end()) {
        std::vector<std::string> keys;
        for (auto link = first; link != chain.end(); ++link) keys.push_back(in_quotes((*link)->key));
        throw BadInput(chain.back()->position,
                       fmt::format("a reference cycle: {} -> {}", joined(keys, " -> "), in_quotes(node.key)));
      }
      owner.check_depth(chain.size(), node);
      chain.push_back(&node);
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { chain.pop_back(); }

    std::vector<const Node*>& chain;
  };

  void index(const Node& node) {
    for (const Node& item : node.items) {
      parents_[&item] = &node;
      if (node.is_map()) keys_[&node][item.key] = &item;
      index(item);
    }
  }

  static void check_depth(std::size_t depth, const Node& node) {
    if (depth <= 2 * limits::nesting_depth) return;
    throw BadInput(node.position,
                   fmt::format("references and sections are nested deeper than the limit of {} levels",
                               2 * limits::nesting_depth));
  }

  void charge(const Node& value, const Node& node) {
    byte_count_ += value.text.size() + value.key.size();
    if (++value_count_ <= 2 * limits::value_count && byte_count_ <= limits::expanded_bytes) return;
    throw BadInput(node.position,
                   fmt::format("past the limit of {} values or {} MiB, once references are expanded",
                               2 * limits::value_count, limits::expanded_bytes >> 20));
  }

  Node resolved_collection(const Node& node) {
    const Visit visit(*this, node);
    Node copy{node.kind, "", false, node.tag, {}, node.position, node.key, node.key_position};
    charge(copy, node);
    for (const Node& item : node.items) copy.push_back(resolved(item));
    return copy;
  }

  /// A text that is one whole reference takes the type of what it refers to.
  Node expand(std::string_view text, const Node& holder, std::size_t depth = 0) {
    check_depth(chain_.size() + depth, holder);
    Node value{.kind = Node::Kind::scalar, .quoted = true, .position = holder.position};
    for (std::size_t done = 0; done < text.size();) {
      const std::size_t start = text.find("${", done);
      const std::size_t end = start == std::string_view::npos ? start : closing_brace(text, start);
      if (end == std::string_view::npos || (start > 0 && text[start - 1] == '\\')) {
        value.text += text.substr(done, end == std::string_view::npos ? end : end + 1 - done);
        done = end == std::string_view::npos ? text.size() : end + 1;
        continue;
      }
      const Node* target = referent(text.substr(start + 2, end - start - 2), holder, depth);
      if (target != nullptr && start == 0 && end + 1 == text.size()) return resolved(*target);
      const Node part = target != nullptr ? resolved(*target) : Node();
      value.text += text.substr(done, start - done);
      value.text += part.is_scalar() ? part.text : text.substr(start, end + 1 - start);
      if (!part.is_scalar() || !is_settled(part)) value.tag = unresolved_tag;
      done = end + 1;
    }
    return value;
  }

  /// Null for a resolver, such as `oc.env:HOME`, and for a key that is not there.
  const Node* referent(std::string_view reference, const Node& holder, std::size_t depth) {
    if (reference.find(':') < reference.find("${")) return nullptr;
    const Node path = expand(trimmed(reference), holder, depth + 1);
    charge(path, holder);
    return path.is_scalar() && is_settled(path) ? follow(path.text, holder) : nullptr;
  }

  const Node* follow(std::string_view path, const Node& holder) {
    const Node* node = path.starts_with('.') ? &holder : &root_;
    for (; path.starts_with('.') && node != nullptr; path.remove_prefix(1)) node = parents_[node];
    while (!path.empty() && node != nullptr) {
      const std::string_view part = path.substr(0, path.find_first_of(".[]"));
      path.remove_prefix(std::min(path.size(), part.size() + 1));
      if (!part.empty()) node = member(*node, part);
    }
    return node;
  }

  const Node* member(const Node& node, std::string_view key) {
    if (node.is_scalar()) {
      // The path leads through another reference.
      const std::string_view text = node.text;
      if (!text.starts_with("${") || closing_brace(text, 0) != text.size() - 1) return nullptr;
      const Visit visit(*this, node);
      const Node* target = referent(text.substr(2, text.size() - 3), node, 0);
      return target != nullptr ? member(*target, key) : nullptr;
    }
    if (node.is_map()) {
      const auto& keys = keys_[&node];
      const auto found = keys.find(key);
      return found != keys.end() ? found->second : nullptr;
    }
    const std::size_t position = parse_digits<std::size_t>(key).value_or(node.items.size());
    return position < node.items.size() ? &node.items[position] : nullptr;
  }

  const Node& root_;
  std::unordered_map<const Node*, const Node*> parents_;
  std::unordered_map<const Node*, std::unordered_map<std::string_view, const Node*>> keys_;
  std::vector<const Node*> chain_;
  std::size_t value_count_ = 0;
  std::size_t byte_count_ = 0;
};

}  // namespace

void resolve_references(Node& root) {
  Node resolved = Resolver(root).resolved(root);
  root = std::move(resolved);
}

}  // namespace profsim
