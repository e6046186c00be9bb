#include "document/encoding.hpp"

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorybuffer.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

namespace profsim {
namespace {

using AnyUtf = rapidjson::AutoUTF<unsigned>;
using Utf8 = rapidjson::UTF8<>;

}  // namespace

std::optional<Decoded> decode(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(memory);
  const Encoding encoding{input.GetType(), input.HasBOM()};
  if (encoding.form == rapidjson::kUTF8)
    return Decoded{std::string(bytes.substr(encode("", encoding).size())), encoding};
  rapidjson::StringBuffer text;
  while (input.Peek() != 0 || memory.Tell() < bytes.size()) {
    if (!rapidjson::Transcoder<AnyUtf, Utf8>::Transcode(input, text)) return std::nullopt;
  }
  return Decoded{{text.GetString(), text.GetSize()}, encoding};
}

std::string encode(std::string_view text, Encoding encoding) {
  rapidjson::MemoryBuffer bytes;
  rapidjson::AutoUTFOutputStream<unsigned, rapidjson::MemoryBuffer> output(
      bytes, static_cast<rapidjson::UTFType>(encoding.form), encoding.has_byte_order_mark);
  if (encoding.form == rapidjson::kUTF8) {
    for (const char byte : text) bytes.Put(byte);
  } else {
    const std::string valid = valid_utf8(text);
    for (rapidjson::MemoryStream input(valid.data(), valid.size()); input.Tell() < valid.size();)
      rapidjson::Transcoder<Utf8, AnyUtf>::Transcode(input, output);
  }
  return bytes.GetSize() > 0 ? std::string(bytes.GetBuffer(), bytes.GetSize()) : std::string();
}

std::string escaped_byte(unsigned char byte) { return fmt::format("\\x{:02x}", byte); }

std::string valid_utf8(std::string_view text, std::string_view lead) {
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned code_point = 0;
    const bool good = Utf8::Decode(stream, &code_point);
    if (good) {
      valid += text.substr(0, stream.Tell());
    } else {
      valid.append(lead).append(escaped_byte(static_cast<unsigned char>(text.front())));
    }
    text.remove_prefix(good ? stream.Tell() : 1);
  }
  return valid;
}

}  // namespace profsim
