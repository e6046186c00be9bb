#pragma once

#include "sites/site.hpp"

namespace profsim {

/// The whole answer, as a sentence or two: "With --profile, this records steps 3-5, provided that ...".
std::string describe_site(const Site& site);

/// One entry of a result's `sites`.
Node site_tree(const Site& site);

}  // namespace profsim
