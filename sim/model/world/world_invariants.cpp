// What the world takes for granted of its own state, whatever the job does. A job's faults are for the
// observers.
#include <stdexcept>
#include <string>

#include "world/world.hpp"

namespace profsim {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void report_broken(const char* invariant) {
  throw std::logic_error(std::string("the simulator has broken its own invariant that ") + invariant);
}

void require(bool holds, const char* invariant) {
  if (!holds) report_broken(invariant);
}

}  // namespace

void World::check_invariants() const {
  std::uint64_t batch_count = 0;
  for (const std::int64_t count : batch_counts_.values) {
    require(count >= 0, "no count of batches is negative");
    batch_count += static_cast<std::uint64_t>(count);
  }
  require(now_ns_ == batch_count * batch_duration_ns, "the clock moves with the batches, and only with them");
  require(budget_left_ <= budget_ && (budget_left_ >= 0 || !running()), "a running job is within its budget");
  // A call out of order halts the world half-way through.
  if (halted()) return;

  const TorchProfile::State& profile = used_profile_->state;
  const RecorderState recorder =
      used_safe_ != nullptr ? used_safe_->policy.state().recorder : profile.recorder;
  require(stage_.device.state.recording == (recorder == RecorderState::recording),
          "the device records exactly while the recorder does");
  if (used_safe_ != nullptr) {
    require(used_safe_->policy.state().running || recorder == RecorderState::idle,
            "a stopped safe profiler leaves the recorder idle");
    return;
  }
  require(!used_profile_->recorder_is_foreign || recorder != RecorderState::idle,
          "an idle recorder belongs to no one");
  require(profile.prepared_once || (!profile.has_results && !profile.results_saved),
          "a profile has results only once it has been prepared");
  require(profile.prepared_once || recorder == RecorderState::idle || used_profile_->recorder_is_foreign,
          "a recorder that is on was prepared by its owner");
}

}  // namespace profsim
