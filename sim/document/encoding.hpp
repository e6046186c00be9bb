#pragma once

#include <optional>
#include <string>
#include <string_view>

// The one place where bytes become text. Text is UTF-8. A stray byte, one that is no part of a UTF-8
// character, stays in it until it is shown, so that an edit gives it back.
namespace profsim {

/// How a file was saved.
struct Encoding {
  int form = 0;  ///< a rapidjson::UTFType; 0 is UTF-8
  bool has_byte_order_mark = false;
};

struct Decoded {
  std::string text;
  Encoding encoding;
};

/// Nothing for broken UTF-16.
std::optional<Decoded> decode(std::string_view bytes);
std::string encode(std::string_view text, Encoding encoding);

/// Such as "\xe9".
std::string escaped_byte(unsigned char byte);

/// The text with each stray byte escaped, and `lead` before each escape.
std::string valid_utf8(std::string_view text, std::string_view lead = "");

}  // namespace profsim
