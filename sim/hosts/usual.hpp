#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hosts/host.hpp"

// Parts that several hosts name as theirs, and pieces to make others from.
namespace profsim::usual {

/// One profile for the whole job, so a window has all of the `step()` calls to fit in.
std::int64_t step_calls(const Scenario& job, const Result& result);

/// Any schedule, handler and arguments, for a host that takes them from the user.
void draw_any_profiler(Drawing& drawing);
/// `wait`, `warmup` and `active`, for a host with schedule keys.
void draw_numbered_schedule(Drawing& drawing);

/// Whether the host writes the job's files with its own handler, and so under its own names.
bool names_files(const Scenario& job);
std::string in_folder(std::string_view folder, const std::string& path);

/// `Dialect::can_write` for a config that holds the host's schedule keys and no handler.
bool can_write_schedule_keys(const Scenario& before, const Scenario& after);

/// Each optimizer step is one batch, and the run goes on from `resume_step`.
void locate_first_step(const Scenario& job, World& world);

}  // namespace profsim::usual
