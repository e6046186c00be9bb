// Fixes, as changes to the flags of a launch.
#include <algorithm>

#include "hosts/changes.hpp"
#include "hosts/megatron/megatron.hpp"

namespace profsim::hosts::megatron {

void write(const Scenario& before, const Scenario& after, ConfigEditor& editor) {
  if (mends_refusal(before, after)) editor.mend_refusal();
  if (turns_on(before, after)) {
    for (const std::string flag : {"--profile", "--use-pytorch-profiler"})
      editor.launch().set(flag, std::nullopt);
  }
  for (const Node& item : changes_in("megatron", before, after).items) {
    std::string flag = "--" + item.key;
    std::ranges::replace(flag, '_', '-');
    editor.put({.key = "megatron." + item.key, .flag = flag}, item);
  }
}

}  // namespace profsim::hosts::megatron
