#pragma once

#include <string>

#include "document/node.hpp"
#include "query/probe.hpp"

namespace profsim {

/// Why one batch is, or is not, in a trace.
struct Why {
  BatchId batch;
  BatchFate fate;
  bool known = true;  ///< false if the prediction ends before this batch's fate is settled
  std::string text;
};

Why why(const Scenario& scenario, BatchId batch);

Node why_tree(const Why& answer);

}  // namespace profsim
