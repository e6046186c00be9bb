#include "readers/mentions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/values.hpp"
#include "readers/names.hpp"

namespace profsim {
namespace {

/// `no_profile: false` turns one on.
bool is_negation(std::string_view name) { return has_part(name, words("no", "disable", "disabled", "skip")); }

/// A class or a choice, but not a path or a title.
bool names_profiler(const std::string& text) {
  if (text.find_first_of("/ ") != std::string::npos) return false;
  return text.find("Profil") != std::string::npos || text.starts_with("torch.profiler") ||
         is_among(text, words("profile", "profiler", "profiling"));
}

void list_mentions(const Node& node, const std::string& path, const Node* read, std::optional<bool> is_off,
                   Mentions& found) {
  if (&node == read) return;
  if (!is_off && speaks_of_profiler(node.key)) is_off = is_switched_off(node) != is_negation(node.key);
  if (is_off ? !node.is_map() || node.items.empty() : names_profiler(node.text))
    return found.push_back({path, node.position, is_off.value_or(false)});
  if (!is_off && child(&node, "enabled") != nullptr && is_switched_off(node)) return;
  for (const Node& item : node.items) {
    const std::string name = node.is_map() ? item.key : std::to_string(&item - node.items.data());
    list_mentions(item, path.empty() ? name : fmt::format("{}.{}", path, name), read, is_off, found);
  }
}

std::string listed(const Mentions& mentions) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  for (const Mention& mention : mentions) {
    const std::string name = in_quotes(mention.name);
    if (std::ranges::count(names, name) > 0) continue;
    if (names.size() == most_named) return joined(names) + " and more";
    names.push_back(name);
  }
  return joined(names);
}

}  // namespace

bool is_switched_off(const Node& value) {
  if (!is_settled(value)) return false;
  if (value.is_scalar())
    return is_among(folded(value.text), words("", "0", "0.0", "false", "no", "off", "none", "null"));
  for (const std::string_view key : {"enabled", "enable"}) {
    if (const Node* enabled = value.find(key)) return is_switched_off(*enabled);
  }
  return value.is_map() ? std::ranges::all_of(value.items, is_switched_off) : value.items.empty();
}

Mentions mentions_in(const Node& tree, const Node* read) {
  Mentions found;
  list_mentions(tree, "", read, std::nullopt, found);
  return found;
}

Mentions mentions_in(const ShellCommand& words, bool (*is_read)(std::string_view name)) {
  Mentions found;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t equals = word->text.find('=');
    const std::string name = word->text.substr(0, equals);
    const bool has_value = equals != std::string::npos;
    if ((!has_value && !name.starts_with("--")) || name.find(' ') != std::string::npos) continue;
    const auto holder = has_value ? word : word + 1;
    const bool is_alone = holder == words.end() || (!has_value && holder->text.starts_with("--"));
    const std::string value = is_alone ? "true" : holder->text.substr(equals + 1);
    if ((!speaks_of_profiler(name) && !names_profiler(value)) || (is_read != nullptr && is_read(name)))
      continue;
    const bool is_open = !is_alone && (holder->unresolved || holder->conditional);
    found.push_back(
        {name, word->position, !is_open && is_switched_off(Node::plain(value)) != is_negation(name)});
  }
  return found;
}

Mentions operator+(Mentions first, const Mentions& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void doubt_profiling_off(const Mentions& unread, Draft& draft) {
  Mentions open = unread;
  std::erase_if(open, [](const Mention& mention) { return mention.is_off; });
  if (open.empty() || draft.may_profile()) return;
  const Node source{.position = open.front().position};
  draft.lacks("profiler.enabled",
              fmt::format("whether your own code starts a profiler for {}, which the trainer itself does not "
                          "read ('profsim watch' shows what it does)",
                          listed(open)),
              &source);
}

void give_up_on_trainer(std::string_view reason, const Mentions& seen, Draft& draft) {
  const Node source{.position = seen.empty() ? Position() : seen.front().position};
  draft.tree = Node::map();
  draft.notes.clear();
  draft.is_of_other_trainer = true;
  draft.set("host", Node::string("script"));
  draft.set("script", Node::list());
  draft.cannot_tell(
      fmt::format(
          "{}. {}. Run the job under 'profsim watch --out DIR -- COMMAND', check its Python script, or "
          "fill in this scenario: {{host: loop, profiler: {{schedule: {{wait: N, warmup: N, active: N, "
          "repeat: N}}}}, loop: {{steps: N}}}}. If the trainer is one that profsim models, name it with "
          "--host",
          reason, seen.empty() ? "No profiler key was seen" : "Profiler keys seen: " + listed(seen)),
      seen.empty() ? nullptr : &source);
}

}  // namespace profsim
