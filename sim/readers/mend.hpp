#pragma once

#include <cstdint>
#include <string>

#include "document/spelling.hpp"

namespace profsim {

/// How a fix may change an entry or a flag that its trainer refuses. Only the profiler's own settings get
/// one.
struct Mend {
  enum class Kind : std::uint8_t { none, remove, rename, replace_value, whole_number, bare_switch, move };

  /// To the known word that `typed` is a slip for, or else `otherwise`.
  static Mend respell(Kind kind, std::string_view typed, Words known, Kind otherwise = Kind::remove) {
    const std::optional<std::string_view> meant = nearest_word(typed, known);
    return meant ? Mend{kind, std::string(*meant)} : Mend{otherwise};
  }

  Kind kind = Kind::none;
  std::string word;  ///< the new name or value, or the section to move to
};

}  // namespace profsim
