#include <fmt/format.h>

#include <memory>

#include "cli/command.hpp"
#include "document/spelling.hpp"
#include "document/values.hpp"
#include "scenario/choices.hpp"

namespace profsim {
namespace {

constexpr auto completed_shells = words("bash", "zsh", "fish");

/// Where no word is offered, the shell completes a file's name.
std::string bash_completion() {
  std::vector<std::string> names;
  std::string cases;
  for (const Subcommand* command : Subcommand::all()) {
    names.push_back(command->name);
    std::vector<std::string> flags;
    for (const FlagHelp& flag : command->flags()) {
      flags.push_back(flag.name);
      if (!flag.choices.empty())
        cases += fmt::format("    {}:{}:*) offered='{}' ;;\n", command->name, flag.name,
                             joined(flag.choices, " "));
    }
    cases += fmt::format("    {}:*:-*) offered='{}' ;;\n", command->name, joined(flags, " "));
  }
  return fmt::format(R"(_profsim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} offered=
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$word in
{}    completion:completion:*) offered='{}' ;;
  esac
  if ((COMP_CWORD == 1)); then offered='{} --help --version'; fi
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}}
complete -o default -F _profsim profsim
)",
                     cases, joined(completed_shells, " "), joined(names, " "));
}

std::string fish_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return word + "'";
}

std::string fish_completion() {
  std::string script;
  for (const Subcommand* command : Subcommand::all()) {
    script += fmt::format("complete -c profsim -f -n __fish_use_subcommand -a {} -d {}\n", command->name,
                          fish_word(command->summary));
    for (const FlagHelp& flag : command->flags()) {
      std::string value = flag.takes_value ? " -r" : "";
      if (!flag.choices.empty()) value = " -x -a " + fish_word(joined(flag.choices, " "));
      script += fmt::format("complete -c profsim -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n",
                            command->name, flag.name.substr(2), value, fish_word(flag.help));
    }
  }
  return script + fmt::format("complete -c profsim -f -n '__fish_seen_subcommand_from completion' -a '{}'\n",
                              joined(completed_shells, " "));
}

Verdict run_completion(const std::string& given) {
  const std::string_view shell = completed_shells.at(
      as_choice({.kind = Node::Kind::scalar, .text = given, .key = "SHELL"}, completed_shells));
  if (shell == "zsh") print("autoload -U +X bashcompinit && bashcompinit\n");
  print(shell == "fish" ? fish_completion() : bash_completion());
  return Verdict::passed;
}

const Subcommand completion_command("completion", Task::other,
                                    "Print a tab-completion script for bash, zsh or fish", [](Flags& flags) {
                                      const auto shell = std::make_shared<std::string>();
                                      flags.positional("SHELL", *shell, "bash, zsh or fish");
                                      return Subcommand::Run([shell] { return run_completion(*shell); });
                                    });

}  // namespace
}  // namespace profsim
