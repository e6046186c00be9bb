#include "findings/diagnose.hpp"

#include <algorithm>

namespace profsim {

void Diagnosis::add(Code code, Level level, std::string message, std::string key,
                    std::initializer_list<Code> causes) {
  Finding finding{code, level, std::move(message), std::move(key)};
  for (const Code cause : causes) {
    const Finding* found = find_code(findings, cause);
    if (found != nullptr && !finding.caused_by) finding.caused_by = found->caused_by.value_or(cause);
  }
  findings.push_back(std::move(finding));
}

bool Diagnosis::is_conclusive() const {
  if (!result.failure) return !result.unknown;
  const JobError error = result.failure->error;
  return error == JobError::no_profile || error == JobError::injected_failure ||
         error == JobError::trace_already_saved;
}

std::string describe(const Moment& moment) {
  return moment.last_batch ? "after " + moment.last_batch->text() : "before the first batch";
}

Findings diagnose(const Scenario& scenario, const Result& result) {
  Diagnosis diagnosis{scenario, result};
  diagnose_arguments(diagnosis);
  diagnose_schedule(diagnosis);
  diagnose_absence(diagnosis);
  diagnose_failure(diagnosis);
  diagnose_traces(diagnosis);
  diagnose_host(diagnosis);
  diagnose_windows(diagnosis);
  std::ranges::stable_sort(diagnosis.findings, std::greater{}, &Finding::level);
  return std::move(diagnosis.findings);
}

}  // namespace profsim
