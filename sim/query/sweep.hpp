#pragma once

#include <optional>

#include "check/job.hpp"
#include "hosts/terms.hpp"
#include "profsim/verdict.hpp"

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
  std::string cannot_tell;  ///< why the sweep is not whole, if it is not
  std::string obstacle;     ///< why there is nothing to sweep, if there is not

  /// With `strict`, a shift or a missing warm-up fails too.
  [[nodiscard]] Verdict verdict(bool strict) const;
};

/// Resumes the job from each of its checkpoints, or from every `interval` steps. Throws BadInput.
Sweep sweep(const Job& job, std::optional<std::int64_t> interval);

Node sweep_tree(const Sweep& sweep);

}  // namespace profsim
