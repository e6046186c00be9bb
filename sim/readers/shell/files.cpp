// The files that a script reads and writes.

#include <algorithm>
#include <filesystem>

#include "document/text_file.hpp"
#include "readers/names.hpp"
#include "readers/shell/interpreter.hpp"
#include "scenario/choices.hpp"

namespace profsim::shell {
namespace {

/// The words that name files which a well-known tool changes in place, makes or removes.
Fields files_changed_by(const Fields& fields) {
  const std::string tool = std::filesystem::path(plain(fields.front())).filename();
  Fields operands;
  bool in_place = false;
  for (auto field = fields.begin() + 1; field != fields.end(); ++field) {
    const std::string text = plain(*field);
    if (!text.starts_with('-')) operands.push_back(*field);
    in_place |= text.starts_with("--in") ||
                (text.starts_with('-') && !text.starts_with("--") && text.find('i') != std::string::npos);
  }
  if (is_among(tool, words("cp", "ln", "install", "rsync", "scp")) && !operands.empty())
    return {operands.back()};
  const bool changes =
      is_among(tool, words("mv", "rm", "tee", "patch", "sponge", "truncate", "wget", "curl", "ed")) ||
      (in_place && is_among(tool, words("sed", "perl", "yq", "awk", "gawk", "ruby")));
  return changes ? operands : Fields();
}

}  // namespace

std::optional<std::string> Interpreter::known_folder() const {
  return known(joined(state_.copy_of(folder_name).elements, ' '));
}

std::string Interpreter::file_key(const Text& name) const {
  const std::filesystem::path folder = plain(joined(state_.copy_of(folder_name).elements, ' '));
  return file_prefix + (folder / plain(name)).lexically_normal().string();
}

void Interpreter::write_file(const Text& name, Variable content) {
  // Another path may lead to the same file.
  const std::string key = file_key(name);
  const std::string last_part = std::filesystem::path(plain(name)).filename();
  spend(state_.variables.size() / 8);
  for (auto& [other, variable] : state_.variables) {
    if (other.starts_with(file_prefix) && other.ends_with(last_part))
      variable = std::make_shared<const Variable>(Variable().in_doubt());
  }
  state_.put(key, std::move(content));
  note_rewritten(name);
}

void Interpreter::doubt_files_changed_by(const Fields& fields) {
  for (const Text& file : files_changed_by(fields)) write_file(file, Variable().in_doubt());
}

void Interpreter::note_rewritten(const Text& name) {
  const std::string last_part = std::filesystem::path(plain(name)).filename();
  const std::size_t dot = last_part.rfind('.');
  // `$NAME.yaml` may be any such file, but a wholly unknown `$LOG` is not taken for one that the job reads.
  const bool varies = last_part.find('$') != std::string::npos && !known(name);
  if (last_part.empty() || (varies && dot == std::string::npos)) return;
  const std::string pattern = varies ? "*" + last_part.substr(dot) : last_part;
  spend(surroundings_->rewritten.size() * 8);
  if (std::ranges::count(surroundings_->rewritten, pattern) > 0) return;
  Surroundings changed = *surroundings_;
  changed.rewritten.push_back(pattern);
  surroundings_ = std::make_shared<const Surroundings>(std::move(changed));
}

std::optional<Text> Interpreter::read_file(const Text& name, bool is_code) {
  const std::optional<std::string> path = known(name);
  if (const Variable* written = state_.find(file_key(name))) {
    if (written->is_ragged || written->elements.empty()) return std::nullopt;
    // Another program's output may hold any code.
    const bool is_unseen = is_code && plain(written->elements.front()).find("$(...)") != std::string::npos;
    return is_unseen ? std::nullopt : std::optional(written->elements.front());
  }
  const std::optional<std::string> folder = known_folder();
  if (!path || (!folder && !path->starts_with('/'))) return std::nullopt;
  const auto found = file_beside(origin_, std::filesystem::path(folder.value_or("")) / *path);
  const ShellCommand reading{{.surroundings = surroundings_}};
  if (!found || is_rewritten(reading, *found)) return std::nullopt;
  std::string text;
  try {
    text = read_text(*found).text;
  } catch (const BadInput&) {
    // Data may be of any size and kind.
    if (is_code) throw;
    return std::nullopt;
  }
  if (std::ranges::count(script_.files, found->string()) == 0) script_.files.push_back(found->string());
  spend(text.size());
  return sources_.add(text, Position::in(found->string()));
}

}  // namespace profsim::shell
