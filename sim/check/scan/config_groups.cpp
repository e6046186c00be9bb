#include "scan/config_groups.hpp"

#include <algorithm>

#include "document/parse.hpp"
#include "document/spelling.hpp"
#include "document/text_file.hpp"
#include "readers/hydra/entry.hpp"
#include "scan/settings.hpp"
#include "scan/skim.hpp"

namespace profsim {

const std::vector<ConfigGroups::Root>& ConfigGroups::roots_in(const std::filesystem::path& folder) {
  const auto [place, is_new] = roots_.try_emplace(folder);
  std::vector<Root>& roots = place->second;
  if (!is_new) return roots;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (entry.path().extension() != ".yaml" || !entry.is_regular_file(unreadable)) continue;
    try {
      const std::string text = read_text(entry.path()).text;
      if (!has_line_starting(text, "defaults:")) continue;
      const Node tree = parse_yaml(text, {});
      const Node* defaults = tree.find("defaults");
      if (defaults == nullptr || !defaults->is_list()) continue;
      Root& root = roots.emplace_back(Root{entry.path()});
      for (const hydra::Entry& item : hydra::read_entries(*defaults))
        root.groups.insert(split_at(item.group_path(), '/').front());
    } catch (const BadInput&) {
      // It is named when its own turn comes.
    }
  }
  std::ranges::sort(roots, {}, &Root::file);
  return roots;
}

std::optional<std::filesystem::path> ConfigGroups::root_of(const std::filesystem::path& file,
                                                           bool looks_like_option) {
  constexpr int deepest_group = 4;
  std::optional<std::filesystem::path> outermost;
  std::filesystem::path group = whole_path(file).parent_path();
  for (int depth = 0; depth < deepest_group && group.has_relative_path() && !is_repository_root(group);
       ++depth, group = group.parent_path()) {
    const std::vector<Root>& roots = roots_in(group.parent_path());
    const auto chooser = std::ranges::find_if(
        roots, [&group](const Root& root) { return root.groups.contains(group.filename().string()); });
    if (chooser != roots.end()) {
      outermost = chooser->file;
    } else if (looks_like_option && !roots.empty() && !outermost) {
      outermost = roots.front().file;
    }
  }
  return outermost;
}

}  // namespace profsim
