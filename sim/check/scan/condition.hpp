#pragma once

#include <functional>

#include "job/check.hpp"

namespace profsim {

/// Loads the job again with more "a.b=value". Throws BadInput.
using Reload = std::function<Job(const std::vector<std::string>& settings)>;

struct Condition {
  std::string text;
  Findings incurable;  ///< the errors that it has at every length
};

/// For a job that lacks only lengths: what it does if they are long enough, found by simulating some. Else
/// empty. A Python job does not look for errors, since its sites have them.
Condition length_condition(const Check& check, const std::vector<Code>& ignored, const Reload& reload,
                           bool finds_errors);

/// "2 traces, the first of train:3-5", or what the job comes to instead.
std::string describe_outcome(const Result& result);

}  // namespace profsim
