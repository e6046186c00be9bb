#pragma once

#include <functional>
#include <map>
#include <string>

#include "document/node.hpp"

namespace profsim {

/// Where values were first written, by their dotted paths. A list's items go by their index.
using Places = std::map<std::string, Position, std::less<>>;

/// Puts each value under `root` at its place, or at none, so that the section around it speaks for it. A
/// value that `stays` is left alone, with all that it holds.
void place_values(Node& root, const Places& places, const std::function<bool(const Node&)>& stays = {});

/// Reads a scenario's `origins`: a map from paths to "file:line:column". Throws BadInput.
Places read_places(const Node& origins);

}  // namespace profsim
