#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "cli/command.hpp"
#include "cli/command_reference.hpp"
#include "document/spelling.hpp"
#include "profsim/input_error.hpp"

namespace profsim {
namespace {

void require_known_command(const std::vector<std::string>& arguments) {
  std::vector<std::string_view> names;
  for (const Subcommand* command : Subcommand::all()) names.push_back(command->name);
  if (arguments.empty()) throw InputError("give a command, one of: " + joined(names) + " (or --help)");
  const std::string& word = arguments.front();
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
  throw InputError("unknown command " + in_quotes(word) + "; " + suggest_word(word, names));
}

Verdict dispatch(std::vector<std::string> arguments) {
  std::ranges::sort(Subcommand::all(), {},
                    [](const Subcommand* command) { return std::tie(command->task, command->name); });
  require_known_command(arguments);
  if (arguments == std::vector<std::string>{"--markdown-help"}) {
    print(command_reference());
    return Verdict::passed;
  }

  CLI::App app(
      "Predict what a PyTorch profiler schedule will do, before the job runs.\n"
      "Start with 'profsim scan' in your repository, or 'profsim check train.py'.",
      "profsim");
  app.footer("Exit codes: 0 nothing is wrong, 1 a problem was found, 2 bad input, 3 cannot tell.");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_version_flag("--version", "profsim " PROFSIM_VERSION, "Print the version and exit");
  app.require_subcommand(1);
  std::vector<std::pair<CLI::App*, Subcommand::Run>> runs;
  bool takes_job_flags = false;
  for (const Subcommand* command : Subcommand::all()) {
    CLI::App* parser = app.add_subcommand(command->name, command->summary)->group(heading_of(command->task));
    Flags flags(*parser);
    runs.emplace_back(parser, command->declare(flags));
    takes_job_flags |= command->name == arguments.front() && flags.takes_trailing_arguments();
    const auto dashes = std::ranges::find(arguments, "--");
    if (command->name != arguments.front() || !flags.takes_trailing_arguments() || dashes == arguments.end())
      continue;
    trailing_arguments().assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      const bool may_be_the_jobs = error.get_name() == "ExtrasError" && takes_job_flags;
      throw InputError(std::string(error.what()) +
                       (may_be_the_jobs ? " (a script's or a trainer's own flags go after --; see --help)"
                                        : " (see --help)"));
    }
    app.exit(error);
    return Verdict::passed;
  }
  return std::ranges::find_if(runs, [](const auto& run) { return run.first->parsed(); })->second();
}

Verdict run_command_line(int count, char** arguments) {
  try {
    const Verdict verdict = dispatch({arguments + 1, arguments + count});
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return verdict;
    print_error(std::string("cannot write the report: ") + std::strerror(errno));
  } catch (const InputError& error) {
    print_error(error.what());
  } catch (const std::exception& error) {
    print_error(std::string("profsim itself failed, so it cannot tell: ") + error.what());
    return Verdict::cannot_tell;
  }
  return Verdict::bad_input;
}

}  // namespace
}  // namespace profsim

int main(int count, char** arguments) {
  return static_cast<int>(profsim::run_command_line(count, arguments));
}
