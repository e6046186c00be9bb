#pragma once

#include <sys/wait.h>

#include <string>
#include <vector>

#include "support/scratch.hpp"

// For suites that call profsim_runs_command() in CMake.
namespace profsim::support {

struct CommandRun {
  int exit_code = 0;
  std::string out;
  std::string err;
};

/// Runs the built `profsim` in the scratch folder.
inline CommandRun run_profsim(const Scratch& folder, const std::vector<std::string>& arguments,
                              const std::string& input = "") {
  const auto quoted = [](const std::string& word) {
    std::string text = "'";
    for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
    return text + "'";
  };
  const Scratch streams;
  std::string command = "cd " + quoted(folder.path()) + " && " + quoted(PROFSIM_PROGRAM);
  for (const std::string& argument : arguments) command += " " + quoted(argument);
  command += " <" + quoted(streams.write("in", input)) + " >" + quoted(streams.path() / "out") + " 2>" +
             quoted(streams.path() / "err");
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

}  // namespace profsim::support
