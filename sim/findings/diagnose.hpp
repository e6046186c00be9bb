#pragma once

#include "findings/finding.hpp"
#include "result/result.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// What a user should know about the result: at most one finding for each code, errors first, with no help
/// yet.
Findings diagnose(const Scenario& scenario, const Result& result);

/// The job under diagnosis, and the findings so far. Causes are looked for before their effects.
struct Diagnosis {
  const Scenario& scenario;
  const Result& result;
  Findings findings;

  /// The first of `causes` that was already found becomes this finding's cause.
  void add(Code code, Level level, std::string message, std::string key,
           std::initializer_list<Code> causes = {});
  [[nodiscard]] bool has(Code code) const { return find_code(findings, code) != nullptr; }
  /// Whether the job got past its set-up, and was followed to its end or its exception.
  [[nodiscard]] bool is_conclusive() const;
};

void diagnose_arguments(Diagnosis& diagnosis);
void diagnose_schedule(Diagnosis& diagnosis);
void diagnose_absence(Diagnosis& diagnosis);
void diagnose_failure(Diagnosis& diagnosis);
void diagnose_traces(Diagnosis& diagnosis);
void diagnose_host(Diagnosis& diagnosis);
void diagnose_windows(Diagnosis& diagnosis);

/// "after train:4", or "before the first batch".
std::string describe(const Moment& moment);

}  // namespace profsim
