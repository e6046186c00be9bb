// Fixes, as changes to a recipe's config or to the overrides that go over it.
#include "hosts/changes.hpp"
#include "hosts/torchtune/torchtune.hpp"

namespace profsim::hosts::torchtune {

void write(const Scenario& before, const Scenario& after, ConfigEditor& editor) {
  if (mends_refusal(before, after)) editor.mend_refusal();
  const auto put = [&editor](const std::string& key, const std::string& path, const Node& value) {
    editor.put({key, split_key(path), path}, value);
  };
  if (turns_on(before, after)) {
    if (!editor.origin_of("profiler") && !editor.configs().empty())
      put("", "profiler._component_", Node::string("torchtune.training.setup_torch_profiler"));
    put("profiler.enabled", "profiler.enabled", Node::boolean(true));
  }
  for (const Node& item : changes_in("torchtune", before, after).items)
    put("torchtune." + item.key, "profiler." + item.key, item);
}

}  // namespace profsim::hosts::torchtune
