#include "readers/outside_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/quoting.hpp"
#include "readers/command_line.hpp"
#include "readers/names.hpp"

namespace profsim {
namespace {

/// How likely a word is to stand for flags.
enum class Likelihood : std::uint8_t { none, possible, likely };

/// A flag's name does not say how many words it takes, but its last part often does.
bool takes_value(const std::vector<std::string>& flag, const std::vector<std::string>& variable) {
  static constexpr auto nouns =
      words("path", "paths", "dir", "folder", "file", "config", "name", "model", "type", "size", "length",
            "len", "layers", "heads", "iters", "iterations", "steps", "samples", "epochs", "interval", "freq",
            "start", "end", "load", "save", "lr", "decay", "seed", "split", "port", "host", "addr", "rank",
            "ranks", "node", "nodes", "nnodes", "devices", "workers", "project", "key", "token", "url", "id");
  return !flag.empty() &&
         (is_among(flag.back(), nouns) || (!variable.empty() && flag.back() == variable.back()));
}

bool is_switch(const std::vector<std::string>& flag) {
  return !flag.empty() &&
         (is_among(flag.front(), words("use", "no", "enable", "disable", "enforce", "overlap", "bf", "fp")) ||
          is_among(flag.back(), words("profile", "profiling", "compile")));
}

Likelihood likelihood_of(const Word& word, const Word& before) {
  const std::string& text = word.text;
  const std::size_t outside = text.find_first_of("$`");
  if (!word.unresolved || outside == std::string::npos || text.starts_with("$((")) return Likelihood::none;
  if (outside > 0)
    return text.starts_with("--") && outside < text.find('=') ? Likelihood::likely : Likelihood::none;
  const std::vector<std::string> name = name_parts(shown_word(text));
  const bool is_command = text.starts_with("$(") || text.starts_with('`');
  if (!is_command && text.find('/') != std::string::npos) return Likelihood::none;
  const bool follows_flag = before.text.starts_with("--") && before.text.find('=') == std::string::npos;
  const std::vector<std::string> flag = name_parts(follows_flag ? before.text : "");
  const bool names_flags =
      text.find("[@]") != std::string::npos || std::ranges::any_of(name, [](const std::string& part) {
        return part.ends_with("args") || part.ends_with("opts") ||
               is_among(part, words("options", "flags", "flag", "extra"));
      });
  if (names_flags || is_switch(flag)) return Likelihood::likely;
  // The model is the word after `serve`.
  if (takes_value(flag, name) || before.text == "serve") return Likelihood::none;
  if (speaks_of_profiler(shown_word(text)) && !speaks_of_profiler(before.text)) return Likelihood::likely;
  return follows_flag || (before.unresolved && before.text.find('=') == std::string::npos)
             ? Likelihood::possible
             : Likelihood::likely;
}

/// The user gives these after `--`, so with none given the job is checked with none.
bool is_scripts_argument(const Word& word) {
  const std::size_t name = word.text.find_first_not_of("${");
  return name != std::string::npos &&
         std::string_view("@*123456789").find(word.text[name]) != std::string_view::npos;
}

std::pair<const Word*, Likelihood> likeliest(const ShellCommand& command) {
  // Words before the program are its launcher's.
  auto program = find_python_file(command);
  if (program == command.end()) program = std::ranges::find(command, "-m", &Word::text);
  if (program == command.end()) program = command.begin();
  std::pair<const Word*, Likelihood> found{nullptr, Likelihood::none};
  for (auto word = program; word != command.end(); ++word) {
    if (word == command.begin()) continue;
    Likelihood likelihood = likelihood_of(*word, *(word - 1));
    if (is_scripts_argument(*word)) likelihood = std::min(likelihood, Likelihood::possible);
    if (likelihood > found.second) found = {&*word, likelihood};
  }
  return found;
}

}  // namespace

const Word* find_hidden_flags(const ShellCommand& command) { return likeliest(command).first; }

void doubt_hidden_flags(const ShellCommand& command, Draft& draft) {
  const auto [hidden, likelihood] = likeliest(command);
  if (hidden == nullptr) return;
  const Node source{.position = hidden->position};
  const std::string name = in_quotes(shown_word(hidden->text));
  if (!draft.may_profile()) {
    draft.lacks("profiler.enabled",
                fmt::format("whether {}, which comes from outside the script, turns profiling on", name),
                &source);
    return;
  }
  if (likelihood == Likelihood::likely) {
    draft.lacks("profiler.enabled",
                fmt::format("whether {}, which comes from outside the script, changes how the job is "
                            "profiled (true says that it does not)",
                            name),
                &source);
  }
  if (likelihood != Likelihood::likely || draft.settings.find_path("profiler.enabled") != nullptr)
    draft.notes.push_back(name + " comes from outside the script, and is taken to change none of this");
}

}  // namespace profsim
