#pragma once

#include "findings/rule.hpp"

// The remedies that several rules try. One that a single rule tries is in that rule's file.
namespace profsim::remedy {

extern const Remedy call_step;
extern const Remedy ordered_calls;
extern const Remedy no_export;
extern const Remedy save_each_window;
extern const Remedy one_window;
extern const Remedy early_window;
extern const Remedy step_and_early_window;
extern const Remedy skip_validation;
extern const Remedy own_file_names;
extern const Remedy new_files;
extern const Remedy drop_in;
extern const Remedy early_drop_in;
extern const Remedy from_resume;

/// The safe profiler, with the same arguments, where it can replace PyTorch's. It is tried for any finding.
Remedies safe_replacements(const Scenario& scenario);
/// `first`, and then every change to the schedule, the calls or the run that may mend a window.
Remedies window_changes(Remedies first = {});
/// `first`, and then the window moved later or earlier.
Remedies window_moves(Remedies first = {});
/// `usual`, unless the host spells its schedule in keys of its own: then the changes that those keys allow.
Remedies in_host_terms(const Diagnosis& job, Remedies usual);

/// A change to the handler of a program that has its own, and else a new handler.
Remedy file_for_each_window(const Scenario& scenario);

Remedies for_any_window(const Diagnosis& job);
/// The same, after a handler that keeps each cycle if the job lacks one.
Remedies for_lost_batches(const Diagnosis& job);

}  // namespace profsim::remedy
