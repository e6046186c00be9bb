#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/position.hpp"

// Where things end in a text, which the parsers do not say. What is built on this has to be read back.
namespace profsim {

std::size_t offset_of(std::string_view text, const Position& position);
std::size_t start_of_line(std::string_view text, std::size_t offset);
std::size_t end_of_line(std::string_view text, std::size_t offset);
/// The blanks that the line at `offset` begins with.
std::string indent_at(std::string_view text, std::size_t offset);
bool begins_line(std::string_view text, std::size_t offset);

std::string spliced(std::string_view text, std::size_t first, std::size_t end, std::string_view replacement);

/// A value of YAML, JSON or TOML, read just far enough to tell comments and brackets from what is quoted.
struct Scan {
  std::size_t end = 0;                ///< after its last character that is no blank and no comment
  std::vector<std::string> comments;  ///< before that end
};

/// To the end of the text, or `in_brackets` to the comma or bracket that follows the value.
Scan scan_value(std::string_view text, std::size_t offset, bool in_brackets);

/// The end of the last line of a YAML block map's entry, which comments after it are no part of.
std::size_t end_of_entry(std::string_view text, const Position& key);

}  // namespace profsim
