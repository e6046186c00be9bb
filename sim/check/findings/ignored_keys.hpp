#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.hpp"

namespace profsim {

struct IgnoredKey {
  std::string name;
  std::string key;
  std::string why;
};

/// Takes out what the scenario gives but its job never reads, and lists it.
std::vector<IgnoredKey> remove_ignored_keys(Scenario& scenario);

}  // namespace profsim
