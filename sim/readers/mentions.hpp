#pragma once

#include "readers/draft.hpp"
#include "readers/shell/script.hpp"

// Where an input speaks of a profiler, in whatever trainer's words.
namespace profsim {

struct Mention {
  std::string name;  ///< a dotted key, a flag or a variable
  Position position;
  bool is_off = false;  ///< its value is false, empty or the like
};

using Mentions = std::vector<Mention>;

/// Whether Python would take the value for false, or it is a section that says `enabled: false`.
bool is_switched_off(const Node& value);

/// Those outside the section that was `read`.
Mentions mentions_in(const Node& tree, const Node* read = nullptr);
/// Of flags, overrides and variables, leaving out the names that were read.
Mentions mentions_in(const ShellCommand& words, bool (*is_read)(std::string_view name) = nullptr);
Mentions operator+(Mentions first, const Mentions& second);

/// Profiling is known to be off only if none of these could turn it on.
void doubt_profiling_off(const Mentions& unread, Draft& draft);

/// Makes the draft that of a trainer which is not modelled. `reason` says how that shows.
void give_up_on_trainer(std::string_view reason, const Mentions& seen, Draft& draft);

}  // namespace profsim
