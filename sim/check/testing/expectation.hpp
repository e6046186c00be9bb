#pragma once

#include <string>
#include <vector>

#include "document/node.hpp"
#include "findings/finding.hpp"
#include "result/result.hpp"

namespace profsim {

/// One key of an `expect` block that does not hold.
struct Mismatch {
  Node expected;  ///< in its normal form, with its key and position
  Node actual;    ///< cut down to the keys that were expected
};

/// Every value that an `expect` block can name.
Node outcome_tree(const Result& result, const Findings& findings);

/// The `expect` block for a scenario that has none.
Node default_expectation(const Node& outcome);

/// Whether the block is missing, or gives nothing to compare.
bool is_blank(const Node* expect);

/// Adds this build's set of codes to the `changes` for `expect`, if the block lists findings.
void stamp(const Node& expect, Node& changes);

/// A block knows the codes of its `code_set`, and any others that it lists. So a new finding fails no old
/// test.
enum class Codes : std::uint8_t { known_to_block, all };

/// Compares the keys that `expect` gives, and no others. Throws BadInput if it is malformed or gives none.
std::vector<Mismatch> compare(const Node& expect, const Node& outcome, Codes codes = Codes::known_to_block);

/// A diff, with "-" before what was expected and "+" before what is predicted.
std::vector<std::string> diff_lines(const Mismatch& mismatch);

}  // namespace profsim
