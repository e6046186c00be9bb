#pragma once

#include <string>

#include "hosts/python_text.hpp"
#include "job/check.hpp"

namespace profsim::repro {

/// A Python script that runs the job on the real stack, under a header with what `check` predicts.
/// It stops at a recorder call out of order if one is predicted, or with `always_guard`. Throws
/// CannotExpress.
std::string script_for(const Scenario& scenario, const Check& check, bool always_guard = false);

}  // namespace profsim::repro
