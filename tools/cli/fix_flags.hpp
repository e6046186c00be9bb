#pragma once

#include "cli/command.hpp"
#include "job/job.hpp"

namespace profsim {

/// `--diff` and `--fix`.
struct FixFlags {
  void declare(Flags& flags);
  [[nodiscard]] bool any() const { return diff || fix; }
  /// Throws InputError if they cannot be used on this job, or in this format.
  void require_usable(const Job& job, const std::string& format) const;

  bool diff = false;
  bool fix = false;
};

/// The diff goes to standard output, where `patch` can take it, and what is said of it to standard error.
void print_diff(const Patch& patch, const std::string& remarks);

}  // namespace profsim
