#pragma once

#include <stdexcept>
#include <string>

#include "check/check.hpp"

namespace profsim::repro {

/// The scenario is valid, but no script can stand for it. `what()` says why.
class CannotExpress : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A Python script that runs the job on the real stack, under a header with what `check` predicts.
/// It stops at a recorder call out of order if one is predicted, or with `always_guard`. Throws
/// CannotExpress.
std::string script_for(const Scenario& scenario, const Check& check, bool always_guard = false);

}  // namespace profsim::repro
