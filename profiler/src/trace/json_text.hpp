#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "trace/output.hpp"

namespace profsim::recorder {

/// Any bytes as a JSON string, quotes included. What is not UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

/// Printed with three decimals: nanoseconds come out as microseconds.
struct Thousandths {
  std::uint64_t value;
};

/// Buffers text for an Output. RapidJSON's Writer takes four times as long over the same events, since it
/// escapes keys that never change.
class JsonText {
 public:
  explicit JsonText(Output& output) : output_(output) {}

  template <class... Pieces>
  void put(const Pieces&... pieces) {
    const std::size_t most_bytes = (longest(sized(pieces)) + ...);
    if (most_bytes > capacity_ - size_) make_room(most_bytes);
    char* cursor = buffer_.get() + size_;
    ((cursor = print(cursor, sized(pieces))), ...);
    size_ = static_cast<std::size_t>(cursor - buffer_.get());
  }

  void flush();

 private:
  static constexpr std::size_t longest_number = 24;

  // Measuring each literal at run time would take a quarter of the writer's time.
  template <std::size_t Size>
  static std::string_view sized(const char (&literal)[Size]) {
    return {literal, Size - 1};
  }
  static const auto& sized(const auto& piece) { return piece; }

  static std::size_t longest(std::string_view text) { return text.size(); }
  static std::size_t longest(std::integral auto /*number*/) { return longest_number; }
  static std::size_t longest(Thousandths /*number*/) { return longest_number; }

  static char* print(char* cursor, std::string_view text) {
    std::memcpy(cursor, text.data(), text.size());
    return cursor + text.size();
  }
  static char* print(char* cursor, std::integral auto number) {
    return std::to_chars(cursor, cursor + longest_number, number).ptr;
  }
  static char* print(char* cursor, Thousandths number);

  void make_room(std::size_t bytes);

  Output& output_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

}  // namespace profsim::recorder
