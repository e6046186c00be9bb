#pragma once

#include <functional>
#include <optional>

#include "hosts/terms.hpp"
#include "job/job.hpp"
#include "profsim/verdict.hpp"
#include "world/world.hpp"

namespace profsim {

/// What resuming does to the capture, against the run that was never interrupted. The worst comes first.
enum class ResumeEffect : std::uint8_t { crashes, loses, shifts, skips_warmup, unchanged };
constexpr auto spellings(ResumeEffect /*tag*/) {
  return words("crashes", "loses", "shifts", "skips-warmup", "unchanged");
}

/// The checkpoints of one kind that have one effect.
struct ResumeGroup {
  ResumeEffect effect = ResumeEffect::unchanged;
  std::string key;  ///< the scenario key that names one of them
  std::int64_t count = 0;
  std::vector<LoggedSteps> checkpoints;  ///< runs of neighbouring checkpoints; cut after `longest_list`
  bool truncated = false;
  std::string example;  ///< what the first of them does
};

struct Sweep {
  std::int64_t interval = 1;  ///< in optimizer steps
  std::string fresh;          ///< the steps that the uninterrupted run captures
  std::vector<ResumeGroup> groups;
  std::string cannot_tell;     ///< why the sweep is not whole, if it is not
  std::string obstacle;        ///< why there is nothing to sweep, if there is not
  std::int64_t run_count = 0;  ///< the resumes that were simulated
  /// For a loop of the user's own, what it is taken to do with the schedule when it resumes.
  enum class LoopResume : std::uint8_t { no_loop, restarts, sets_step_num } loop_resume = LoopResume::no_loop;

  /// That in words, or nothing for a trainer, whose way is known.
  [[nodiscard]] std::string assumption() const;
  /// With `strict`, a shift or a missing warm-up fails too.
  [[nodiscard]] Verdict verdict(bool strict) const;
};

struct SweepOptions {
  /// Is asked before each run, with how many checkpoints of one kind are sorted. False ends the sweep.
  std::function<bool(std::int64_t sorted_count, std::int64_t count)> carry_on;
  /// The result is the same with any. Under `none`, each checkpoint is run.
  enum class Classes : std::uint8_t { cheapest, neighbours, periods, none } classes = Classes::cheapest;
  std::int64_t budget = 100'000'000;  ///< in events, for the whole sweep
  RunOptions run{.patience = 20};
};

/// Resumes the job from each of its checkpoints, or from every `interval` steps. Throws BadInput.
Sweep sweep(const Job& job, std::optional<std::int64_t> interval, const SweepOptions& options = {});

Node sweep_tree(const Sweep& sweep);

}  // namespace profsim
