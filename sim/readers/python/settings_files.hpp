#pragma once

#include "document/node.hpp"

namespace profsim {

/// A config's tree for the Python reader. Each scalar begins with a mark: `'` for text, `=` for a bare word,
/// and `?` for a value that is not settled.
Node marked_tree(const Node& tree);

/// Answers `{"read": PATH}` and `{"compose": [PROGRAM, FLAGS...]}` with `{"tree": ...}`, or with `{}` if the
/// config cannot be known.
Node answer_about_settings(const Node& question);

}  // namespace profsim
