#pragma once

#include <string>
#include <vector>

#include "report/terminal.hpp"
#include "search/verify/verify_job.hpp"

namespace profsim {

/// A bound, as its flag and as its key in JSON name it.
struct BoundName {
  std::int64_t Bounds::*bound;
  std::string_view name;
  std::int64_t least;
  std::int64_t most;
  std::string_view help;

  [[nodiscard]] bool limits_schedules() const {
    return bound == &Bounds::wait || bound == &Bounds::warmup || bound == &Bounds::active ||
           bound == &Bounds::repeat || bound == &Bounds::skip_first;
  }
};

inline constexpr std::array bound_names{
    BoundName{&Bounds::wait, "max_wait", 0, 16, "The largest wait"},
    BoundName{&Bounds::warmup, "max_warmup", 0, 16, "The largest warmup"},
    BoundName{&Bounds::active, "max_active", 1, 16, "The largest active"},
    BoundName{&Bounds::repeat, "max_repeat", 0, 16, "The largest repeat"},
    BoundName{&Bounds::skip_first, "max_skip_first", 0, 16, "The largest skip_first"},
    BoundName{&Bounds::phase_count, "phases", 1, 4, "How many of train, val, test and predict a script uses"},
    BoundName{&Bounds::state_count, "max_states", 1, 1'000'000'000,
              "Give up on a schedule past this many states"},
    BoundName{&Bounds::train_batch_count, "max_train_batches", 1, 1000, "Lightning's longest epoch"},
    BoundName{&Bounds::val_batch_count, "max_val_batches", 0, 1000, "Lightning's longest validation"},
    BoundName{&Bounds::epoch_count, "max_epochs", 1, 1000, "Lightning's most epochs"}};

struct VerifyReport {
  PolicyKind policy = PolicyKind::safe;
  Bounds bounds;
  Exploration exploration;
  std::vector<Counterexample> counterexamples;
  double search_seconds = 0;
  double job_seconds = 0;
  std::optional<JobProof> own;  ///< where one job's profilers were searched, and not those within the bounds

  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] std::string text(const Palette& palette) const;
  [[nodiscard]] std::string json() const;
};

}  // namespace profsim
