#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "document/node.hpp"

// The parts of a user's text that a report may quote. They are chosen by their form alone, since no list of
// names finds every secret.
namespace profsim {

/// The text, with "..." for the user, password and query of each URL in it.
std::string without_credentials(std::string_view text);
/// The same for each value of a tree. Returns whether it had any.
bool drop_credentials(Node& tree);

/// Such as 10, 0..3 or true.
bool is_count_or_switch(std::string_view value);

/// A word of a command: `key=...` unless the value is a count or a switch, and `$NAME` or `$(program ...)`
/// for what comes from outside.
std::string shown_word(std::string_view word);

/// A line of Python with no comment, and with "..." in each string that is no key and that `may_show`
/// refuses.
std::string shown_python(std::string_view line, const std::function<bool(std::string_view)>& may_show);

}  // namespace profsim
