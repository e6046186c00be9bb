#pragma once

#include "profsim/verdict.hpp"
#include "search/counterexamples/counterexample.hpp"
#include "search/verify/bounds.hpp"
#include "search/verify/exploration.hpp"

namespace profsim {

struct VerifyOptions {
  PolicyKind policy = PolicyKind::safe;
  Bounds bounds;
  std::size_t thread_count = 1;
  Subject subject;
};

/// Every script, under each schedule of numbers within the bounds.
Exploration verify_numbered_schedules(const VerifyOptions& options);
/// Every script, under every custom schedule.
Exploration verify_custom_schedules(const VerifyOptions& options);
/// Every Lightning job within the bounds.
Exploration verify_trainer_jobs(const VerifyOptions& options);

/// By property.
std::vector<Counterexample> counterexamples_of(const Exploration& exploration);
/// A violation fails, and a search that did not close never passes.
Verdict verdict_of(const Exploration& exploration);

}  // namespace profsim
