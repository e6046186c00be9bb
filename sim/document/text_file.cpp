#include "document/text_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <fstream>
#include <optional>
#include <utility>

#include "document/edit/patch.hpp"

namespace profsim {
namespace {

void use_unix_line_ends(TextFile& file) {
  const std::size_t first = file.text.find('\r');
  if (first == std::string::npos) return;
  file.line_end = file.text.compare(first, 2, "\r\n") == 0 ? "\r\n" : "\r";
  std::string text;
  for (std::size_t index = 0; index < file.text.size(); ++index) {
    if (file.text.compare(index, 2, "\r\n") != 0) text += file.text[index] == '\r' ? '\n' : file.text[index];
  }
  file.text = std::move(text);
}

thread_local const Patch* standing_in = nullptr;

}  // namespace

std::string read_bytes(std::istream& stream, const Position& origin, std::size_t byte_limit) {
  std::string bytes;
  std::array<char, 16384> block{};
  while (stream) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    if (bytes.size() > byte_limit) {
      throw TooLarge({origin.source, 1, 1}, fmt::format("larger than the limit of {} MiB", byte_limit >> 20));
    }
  }
  if (stream.bad()) throw BadInput(origin, fmt::format("cannot read it: {}", std::strerror(errno)));
  return bytes;
}

TextFile decode_text(std::string_view bytes, const Position& origin) {
  std::optional<Decoded> decoded = decode(bytes);
  if (!decoded || decoded->text.find('\0') != std::string::npos)
    throw BadInput({origin.source, 1, 1}, "not a text file; save it as UTF-8");
  TextFile file{std::move(decoded->text), decoded->encoding};
  use_unix_line_ends(file);
  return file;
}

TextFile read_text(std::istream& stream, const Position& origin, std::size_t byte_limit) {
  return decode_text(read_bytes(stream, origin, byte_limit), origin);
}

std::string read_bytes(const std::filesystem::path& path, std::size_t byte_limit) {
  const Position origin = Position::in(path.string());
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw BadInput(origin, fmt::format("cannot open it: {}", std::strerror(errno)));
  return read_bytes(stream, origin, byte_limit);
}

TextFile read_text(const std::filesystem::path& path, std::size_t byte_limit) {
  const EditedFile* edited = standing_in != nullptr ? standing_in->find(path.string()) : nullptr;
  return decode_text(edited != nullptr ? edited->bytes() : read_bytes(path, byte_limit),
                     Position::in(path.string()));
}

StandIns::StandIns(const Patch& patch) : outer_(std::exchange(standing_in, &patch)) {}
StandIns::~StandIns() { standing_in = outer_; }
const Patch* StandIns::current() { return standing_in; }

bool is_same_file(const std::filesystem::path& left, const std::filesystem::path& right) {
  std::error_code ignored;
  return left == right || std::filesystem::equivalent(left, right, ignored);
}

std::string encode_text(const TextFile& file) {
  std::string text;
  for (const char letter : file.text) text += letter == '\n' ? file.line_end : std::string(1, letter);
  return encode(text, file.encoding);
}

}  // namespace profsim
