#pragma once

#include <string_view>

#include "document/node.hpp"

// Each of these takes bytes with Unix line ends, as `decode_text` gives them, and throws BadInput.
// `origin` names the source, and its line is the number of lines that came before `text`.
namespace profsim {

Node parse_yaml(std::string_view text, const Position& origin);
Node parse_json(std::string_view text, const Position& origin);

/// JSON if it is that, and YAML otherwise. An empty document is an error.
Node parse_document(std::string_view text, const Position& origin);

}  // namespace profsim
