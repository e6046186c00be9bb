#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "document/spelling.hpp"

// What the name of a key or a flag says of it, where a reader does not know the name itself.
namespace profsim {

inline bool is_among(std::string_view word, Words list) { return std::ranges::count(list, word) > 0; }

/// Its runs of letters, in lower case: "max" and "steps" for `--max-steps`.
std::vector<std::string> name_parts(std::string_view name);
bool has_part(std::string_view name, Words parts);

bool speaks_of_profiler(std::string_view name);

/// Whether it may say how long a run is, or where it starts.
bool speaks_of_length(std::string_view name);

}  // namespace profsim
