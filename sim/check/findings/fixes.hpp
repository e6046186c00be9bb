#pragma once

#include <functional>

#include "findings/finding.hpp"
#include "hosts/dialect.hpp"
#include "result/result.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// A cure as it was made in the job's files, and the job that those were then read as.
struct EditedJob {
  std::shared_ptr<const Patch> patch;
  Scenario scenario;
};

/// The way from a cure to the user's own files.
struct FixWriter {
  const Dialect& dialect;
  /// Throws CannotEdit, with no message if the job has no files to speak of.
  std::function<EditedJob(const Scenario& cure)> edit;
  bool takes_settings = false;  ///< the job is a scenario, so `--set` values are a fix too
};

/// Fills in each finding's help, and its fix if a remedy cures it. What is said of a fix with a patch was
/// simulated from the patched text.
void offer_fixes(const Scenario& scenario, const Result& result, Findings& findings, const FixWriter& writer);

/// The values that a change sets, such as "wait=1, repeat=1", for someone who will make it by hand.
std::string describe_settings(const std::vector<std::string>& settings);

}  // namespace profsim
