#pragma once

#include <list>
#include <stdexcept>
#include <string>
#include <vector>

#include "document/edit/edited_file.hpp"

namespace profsim {

/// A change cannot be made on the text as it stands. The message says why, to the user.
class CannotEdit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The editor looked at the text, and found that the change is not called for.
class NothingToEdit : public CannotEdit {
 public:
  using CannotEdit::CannotEdit;
};

/// A change to a job's own files, in memory.
struct Patch {
  /// The file as edited so far, from disk if this is its first use. Throws BadInput.
  EditedFile& file(const std::string& name);
  [[nodiscard]] const EditedFile* find(const std::string& name) const;
  /// Those whose bytes differ from the original's.
  [[nodiscard]] std::vector<const EditedFile*> changed_files() const;
  [[nodiscard]] std::string diff() const;

  std::list<EditedFile> files;
  std::vector<std::string> arguments;  ///< the job's own, after `--`, changed or not
  bool changes_arguments = false;
  std::vector<std::string> new_arguments;  ///< those that are new or changed, each value with its flag
  bool is_of_program = false;              ///< its files are Python
  std::string paste;                       ///< the new lines, to lay over the old ones
  std::string advice;                      ///< where the edit says more than the remedy that asked for it
  std::vector<std::string> given_up;       ///< settings of the user's that no longer hold
};

}  // namespace profsim
