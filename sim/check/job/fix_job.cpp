#include "job/fix_job.hpp"

#include <algorithm>

#include "document/text_file.hpp"
#include "document/write_file.hpp"
#include "job/edit_job.hpp"

namespace profsim {
namespace {

constexpr std::size_t most_fixes = 16;

/// A job can fail for one cause after another.
bool brings_back(const Check& check, const Findings& fixed) {
  return std::ranges::any_of(check.findings, [&fixed](const Finding& finding) {
    return std::ranges::any_of(fixed, [&finding](const Finding& old) {
      return old.code == finding.code && (old.code != Code::job_fails || old.message == finding.message);
    });
  });
}

bool make_next_fix(FixedJob& state, const Recheck& check_again) {
  for (const Finding& finding : state.check.findings) {
    if (!finding.patch || finding.patch->changes_arguments) continue;
    Job job = read_back(state.job, *finding.patch);
    const StandIns stand_ins(*finding.patch);
    Check next = check_again(job);
    if (brings_back(next, state.fixed)) continue;
    state.fixed.push_back(finding);
    state.patch.files = finding.patch->files;
    state.patch.is_of_program = finding.patch->is_of_program;
    state.patch.given_up.insert(state.patch.given_up.end(), finding.patch->given_up.begin(),
                                finding.patch->given_up.end());
    state.job = std::move(job);
    state.check = std::move(next);
    return true;
  }
  return false;
}

}  // namespace

FixedJob fix_job(const Job& job, const Check& first, const Recheck& check_again) {
  FixedJob state{.job = job, .check = first};
  while (state.fixed.size() < most_fixes && make_next_fix(state, check_again)) {
  }
  return state;
}

bool is_in_files(const Job& job) {
  return job.inputs && std::ranges::all_of(job.inputs->sources, [](const Source& source) {
           std::error_code ignored;
           return std::filesystem::is_regular_file(source.origin.file(), ignored);
         });
}

void require_fixable(const Job& job, bool writes) {
  if (job.is_capture()) {
    throw BadInput(
        job.document.find("origins")->key_position,
        "this is a capture of a run, so changing it would fix nothing; change the program that it names, "
        "or give that program in its place");
  }
  if (job.inputs->sources.empty()) throw InputError("--diff and --fix need a file to change");
  if (writes && !is_in_files(job))
    throw InputError(
        "--fix writes only to regular files, and not to standard input or a pipe; --diff prints the change");
}

void write_patch(const Patch& patch) {
  std::vector<NewContent> files;
  for (const EditedFile* file : patch.changed_files()) {
    if (read_bytes(file->name(), limits::jsonl_bytes) != file->original_bytes())
      throw BadInput(Position::in(file->name()),
                     "it changed while it was being checked, so nothing was written");
    files.push_back({file->name(), file->bytes()});
  }
  write_files(files);
}

}  // namespace profsim
