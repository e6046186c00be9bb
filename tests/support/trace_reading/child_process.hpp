#pragma once

#include <functional>
#include <string>

namespace trace_reading {

/// Forks, and in the child runs `body` and then `exit(0)`. Returns "exit N", "signal N" or "hung".
std::string outcome_of_child(const std::function<void()>& body);

}  // namespace trace_reading
