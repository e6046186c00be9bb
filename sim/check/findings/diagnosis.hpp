#pragma once

#include <string>
#include "findings/finding.hpp"
#include "hosts/advice.hpp"
#include "result/result.hpp"
#include "scenario/scenario.hpp"
#include "scenario/script_survey.hpp"

namespace profsim {

/// The job under diagnosis, and the questions that several rules ask of it.
struct Diagnosis {
  const Scenario& scenario;
  const Result& result;
  ScriptSurvey script = survey_script(scenario);

  /// Whether that rule fires. It is asked anew, so the order of the rules does not matter.
  [[nodiscard]] bool has(Code code) const;
  /// Whether the run cannot be followed to its end, but its script lists every call that may still come, on a
  /// profiler whose arguments are known.
  [[nodiscard]] bool knows_possible_calls() const;
  /// Whether it records nothing, or is set up to write traces and leaves none with a batch in it.
  [[nodiscard]] bool yields_nothing() const;
  /// Whether profiling is on, a batch runs, and the whole run is known.
  [[nodiscard]] bool profiles_known_batches() const;
  /// Whether a schedule of numbers holds to the end.
  [[nodiscard]] bool follows_schedule() const;
  /// What the job's host has to say to this question, if anything.
  [[nodiscard]] Reason ask_host(Advice::Explain Advice::*question) const;
  /// The scenario key to blame. The job must have failed.
  [[nodiscard]] std::string key_of_failure() const;
};

}  // namespace profsim
