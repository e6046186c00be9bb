#pragma once

#include "findings/finding.hpp"
#include "hosts/terms.hpp"
#include "job/job.hpp"
#include "profsim/verdict.hpp"

namespace profsim {

/// A job whose simulation holds the wanted batches, and nothing else, in one trace.
struct Proposal {
  Scenario scenario;
  Result result;
  Findings findings;
  std::vector<std::string> settings;  ///< the `--set` values that give it
  /// The same change in the user's own files, from which `result` was simulated. Null if it could not be
  /// made.
  std::shared_ptr<const Patch> patch;
  std::string why_no_patch;
  std::string paste;  ///< the patch's, or with none, a scenario's settings as a file
};

struct Suggestion {
  std::optional<Span> wanted;
  std::optional<Proposal> proposal;
  /// With no proposal: why the host cannot do it, or why that cannot be told.
  std::string obstacle;
  bool cannot_tell = false;
  /// What would work with ScheduledProfiler, where Lightning's own profiler cannot.
  std::optional<Proposal> drop_in;

  [[nodiscard]] Verdict verdict() const {
    if (proposal) return Verdict::passed;
    return cannot_tell ? Verdict::cannot_tell : Verdict::failed;
  }
};

/// `wanted` is batches such as "train:500-502", or steps of the log such as "step:500-502". Throws BadInput.
Suggestion suggest(const Job& job, const std::string& wanted);

Node suggestion_tree(const Suggestion& suggestion);

}  // namespace profsim
