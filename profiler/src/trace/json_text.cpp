#include "trace/json_text.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace profsim::recorder {
namespace {

// The length of the well-formed multi-byte sequence at the front, or 0.
std::size_t utf8_sequence_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  std::uint32_t code_point = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code_point = code_point << 6 | (byte & 0x3F);
  }
  constexpr std::array<std::uint32_t, 3> least_code_points{0x80, 0x800, 0x10000};
  const bool overlong = code_point < least_code_points.at(length - 2);
  const bool surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  return overlong || surrogate || code_point > 0x10FFFF ? 0 : length;
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json;
  json.reserve(text.size() + 2);
  json += '"';
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const std::size_t length = byte < 0x80 ? 1 : utf8_sequence_length(text);
    if (length == 0) {
      json += "\\ufffd";
    } else if (byte < 0x20) {
      json.append("\\u00").append({"01"[byte >> 4], "0123456789abcdef"[byte & 15]});
    } else {
      if (byte == '"' || byte == '\\') json += '\\';
      json += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  json += '"';
  return json;
}

char* JsonText::print(char* cursor, Thousandths number) {
  cursor = print(cursor, number.value / 1000);
  const auto fraction = static_cast<unsigned>(number.value % 1000);
  cursor[0] = '.';
  cursor[1] = static_cast<char>('0' + fraction / 100);
  cursor[2] = static_cast<char>('0' + fraction / 10 % 10);
  cursor[3] = static_cast<char>('0' + fraction % 10);
  return cursor + 4;
}

void JsonText::flush() {
  if (size_ > 0) output_.write({buffer_.get(), size_});
  size_ = 0;
}

void JsonText::make_room(std::size_t bytes) {
  flush();
  if (bytes <= capacity_) return;
  capacity_ = std::max<std::size_t>(bytes, 128 << 10);
  buffer_.reset(new char[capacity_]);
}

}  // namespace profsim::recorder
