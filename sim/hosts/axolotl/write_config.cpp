// Fixes, as changes to Axolotl's config or to the flags that go over it.
#include <algorithm>

#include "hosts/axolotl/axolotl.hpp"
#include "hosts/changes.hpp"

namespace profsim::hosts::axolotl {

void write(const Scenario& before, const Scenario& after, ConfigEditor& editor) {
  if (mends_refusal(before, after)) editor.mend_refusal();
  for (const Node& item : changes_in("axolotl", before, after).items) {
    std::string flag = "--" + item.key;
    std::ranges::replace(flag, '_', '-');
    editor.put({"axolotl." + item.key, {item.key}, flag}, item);
  }
}

}  // namespace profsim::hosts::axolotl
