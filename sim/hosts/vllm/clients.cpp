// Whether a launch script ever has vLLM's server start its profiler.
#include <algorithm>

#include "hosts/vllm/vllm.hpp"
#include "readers/command_line.hpp"
#include "readers/names.hpp"
#include "readers/outside_flags.hpp"

namespace profsim::hosts::vllm {
namespace {

bool has_text(const ShellCommand& command, std::string_view part) {
  return std::ranges::any_of(command,
                             [part](const Word& word) { return word.text.find(part) != std::string::npos; });
}

bool is_benchmark(const ShellCommand& command) {
  if (is_among(command.front().text, words("echo", "printf", "pkill"))) return false;
  return has_text(command, "benchmark_serving.py") ||
         (has_text(command, "vllm") && std::ranges::count(command, "bench", &Word::text) > 0);
}

bool asks_to_profile(const ShellCommand& command) {
  return has_text(command, "start_profile") || std::ranges::any_of(command, [](const Word& word) {
           return word.text == "--profile" && !word.conditional;
         });
}

/// By flags that come from elsewhere, or in a program that is not read.
bool may_ask_unseen(const ShellCommand& command) {
  if (is_benchmark(command))
    return find_hidden_flags(command) != nullptr || std::ranges::count(command, "--profile", &Word::text) > 0;
  const bool is_server =
      has_text(command, "vllm") &&
      (std::ranges::count(command, "serve", &Word::text) > 0 || has_text(command, "api_server"));
  return !is_server && (command.front().unresolved || has_word_starting(command, {"python", "./"}) ||
                        std::ranges::any_of(command, [](const Word& word) {
                          return word.text.ends_with(".py") || word.text.ends_with(".sh");
                        }));
}

}  // namespace

void read_clients(const Config& config, Draft& draft) {
  std::vector<ShellCommand> commands = config.script_commands;
  if (!config.command.empty()) commands.push_back(config.command);
  const Node* profiler = draft.tree.find_path("vllm.profiler");
  // A script that only starts the server leaves the asking to its user.
  const auto benchmark = std::ranges::find_if(commands, is_benchmark);
  if (profiler == nullptr || benchmark == commands.end() || std::ranges::any_of(commands, asks_to_profile))
    return;
  const Node source{.position = benchmark->front().position};
  if (std::ranges::none_of(commands, may_ask_unseen))
    return draft.set("vllm.rounds", Node::number(0), &source);
  draft.lacks("vllm.rounds",
              "how often profiling is started, since the benchmark is not seen to have --profile", &source);
}

}  // namespace profsim::hosts::vllm
