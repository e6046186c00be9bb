#include "cli/fix_flags.hpp"

#include <unistd.h>

#include <iostream>

#include "job/fix_job.hpp"
#include "report/job_words.hpp"

namespace profsim {

void FixFlags::declare(Flags& flags) {
  flags.flag("--diff", diff, "Print the fix as a patch, and change no file");
  flags.flag("--fix", fix, "Make the fix in your files");
}

void FixFlags::require_usable(const Job& job, const std::string& format) const {
  if (diff && fix) throw InputError("give --diff to see the change or --fix to make it, not both");
  if (format != "text" && format != "json") throw InputError("--diff and --fix take --format text or json");
  require_fixable(job, fix);
}

void print_diff(const Patch& patch, const std::string& remarks) {
  // `patch` needs the file's own bytes, and a terminal must not obey them.
  std::cout << (isatty(STDOUT_FILENO) != 0 ? indented_lines(patch.diff(), 0) : patch.diff()) << std::flush;
  std::cerr << remarks;
}

}  // namespace profsim
