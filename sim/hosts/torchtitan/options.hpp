#pragma once

#include <vector>

#include "document/spelling.hpp"
#include "stack/version.hpp"

namespace profsim::hosts::torchtitan {

struct Releases {
  Version first;
  Version last;

  [[nodiscard]] bool include(const Version& release) const { return release >= first && release <= last; }
};

/// Those whose parser takes `section.key`, or nothing if none ever did. A key that came and went between two
/// releases counts for the nearer one.
std::optional<Releases> releases_with(std::string_view section, std::string_view key);

/// The keys that any release takes there.
std::vector<std::string_view> keys_in(std::string_view section);

}  // namespace profsim::hosts::torchtitan
