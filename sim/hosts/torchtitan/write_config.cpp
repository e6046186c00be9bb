// Fixes, as changes to torchtitan's TOML or to the flags that go over it.
#include <fmt/format.h>

#include "hosts/changes.hpp"
#include "hosts/torchtitan/torchtitan.hpp"

namespace profsim::hosts::torchtitan {
namespace {

void turn_profiling_on(const std::string& table, ConfigEditor& editor) {
  LaunchEditor& launch = editor.launch();
  launch.remove(fmt::format("--{}.no-enable_profiling", table));
  launch.remove(fmt::format("--no-{}.enable_profiling", table));
  const std::string flag = fmt::format("--{}.enable_profiling", table);
  if (editor.configs().empty()) return launch.set(flag, std::nullopt);
  editor.put({"profiler.enabled", {table, "enable_profiling"}}, Node::boolean(true));
}

}  // namespace

void write(const Scenario& before, const Scenario& after, ConfigEditor& editor) {
  const std::string table = Behaviour{after.stack.host}.takes_flags_alone ? "profiler" : "profiling";
  if (mends_refusal(before, after)) editor.mend_refusal();
  if (turns_on(before, after)) turn_profiling_on(table, editor);
  for (const Node& item : changes_in("torchtitan", before, after).items)
    editor.put({"torchtitan." + item.key, {table, item.key}, fmt::format("--{}.{}", table, item.key)}, item);
}

}  // namespace profsim::hosts::torchtitan
