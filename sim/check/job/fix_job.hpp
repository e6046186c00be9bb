#pragma once

#include <functional>

#include "job/check.hpp"

namespace profsim {

/// A job with each fix that can be made in its files, in memory.
struct FixedJob {
  Findings fixed;  ///< in the order of their fixes, each as it was found after those before it
  Patch patch;     ///< all of them together
  Job job;
  Check check;  ///< of what is left
};

/// `check`, less the findings that the user ignores.
using Recheck = std::function<Check(const Job& job)>;

/// Makes one fix at a time, and checks the job again after each. `first` is the job's check as it stands.
FixedJob fix_job(const Job& job, const Check& first, const Recheck& check_again);

/// Whether each of its sources is a regular file, which a fix could be written to.
bool is_in_files(const Job& job);

/// Throws InputError for a job whose files are not the user's to fix, or with `writes`, cannot be written.
void require_fixable(const Job& job, bool writes);

/// Writes all of the changed files or none. Throws BadInput, as when one has changed on disk.
void write_patch(const Patch& patch);

}  // namespace profsim
