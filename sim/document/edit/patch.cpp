#include "document/edit/patch.hpp"

#include <algorithm>

#include "document/text_file.hpp"

namespace profsim {

const EditedFile* Patch::find(const std::string& name) const {
  const auto found = std::ranges::find_if(
      files, [&name](const EditedFile& file) { return is_same_file(file.name(), name); });
  return found != files.end() ? &*found : nullptr;
}

EditedFile& Patch::file(const std::string& name) {
  for (EditedFile& known : files) {
    if (is_same_file(known.name(), name)) return known;
  }
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(name, ignored)) throw CannotEdit(name + " is not a regular file");
  return files.emplace_back(name, read_bytes(name, limits::jsonl_bytes));
}

std::vector<const EditedFile*> Patch::changed_files() const {
  std::vector<const EditedFile*> changed;
  for (const EditedFile& file : files) {
    if (!file.hunks().empty()) changed.push_back(&file);
  }
  return changed;
}

std::string Patch::diff() const {
  std::string text;
  for (const EditedFile& file : files) text += file.diff();
  return text;
}

}  // namespace profsim
