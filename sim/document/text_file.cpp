#include "document/text_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <optional>
#include <utility>

#include "document/edit/patch.hpp"
#include "document/signals_held.hpp"

namespace profsim {
namespace {

/// The encoding that the mark names, if that is UTF-16.
const char* utf16_marked_by(std::string_view mark) {
  if (mark == "\xFF\xFE") return "UTF-16LE";
  return mark == "\xFE\xFF" ? "UTF-16BE" : nullptr;
}

std::optional<std::string> convert_encoding(std::string bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string converted(bytes.size() * 3, '\0');
  char* in = bytes.data();
  char* out = converted.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = converted.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  converted.resize(converted.size() - out_left);
  return converted;
}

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

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

std::string read_stream(std::istream& stream, const Position& origin, std::size_t byte_limit) {
  std::string bytes;
  std::array<char, 16384> block{};
  while (stream) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    if (bytes.size() > byte_limit) {
      throw BadInput({origin.source, 1, 1}, fmt::format("larger than the limit of {} MiB", byte_limit >> 20));
    }
  }
  if (stream.bad()) throw BadInput(origin, fmt::format("cannot read it: {}", std::strerror(errno)));
  return bytes;
}

thread_local const Patch* standing_in = nullptr;

}  // namespace

std::string escaped_byte(unsigned char byte) { return fmt::format("\\x{:02x}", byte); }

std::string replace_stray_bytes(std::string_view text, std::string (*replacement)(unsigned char)) {
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned code_point = 0;
    const bool good = rapidjson::UTF8<>::Decode(stream, &code_point);
    if (good) {
      valid += text.substr(0, stream.Tell());
    } else {
      valid += replacement(static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(good ? stream.Tell() : 1);
  }
  return valid;
}

TextFile decode_text(std::string bytes, const Position& origin) {
  TextFile file;
  for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
    if (bytes.starts_with(mark)) file.byte_order_mark = mark;
  }
  bytes.erase(0, file.byte_order_mark.size());
  const char* utf16 = utf16_marked_by(file.byte_order_mark);
  std::optional<std::string> text =
      utf16 != nullptr ? convert_encoding(std::move(bytes), utf16, "UTF-8") : std::move(bytes);
  if (!text || text->find('\0') != std::string::npos) {
    throw BadInput({origin.source, 1, 1}, "not a text file; save it as UTF-8");
  }
  file.text = std::move(*text);
  use_unix_line_ends(file);
  return file;
}

TextFile read_text(std::istream& stream, const Position& origin, std::size_t byte_limit) {
  return decode_text(read_stream(stream, origin, byte_limit), origin);
}

std::string read_bytes(const std::filesystem::path& path, std::size_t byte_limit) {
  const Position origin = Position::in(path.string());
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw BadInput(origin, fmt::format("cannot open it: {}", std::strerror(errno)));
  return read_stream(stream, origin, byte_limit);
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
  const char* utf16 = utf16_marked_by(file.byte_order_mark);
  return file.byte_order_mark +
         (utf16 != nullptr ? convert_encoding(valid_utf8(text), "UTF-8", utf16).value() : text);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;
  const std::filesystem::path resolved = std::filesystem::canonical(path, ignored);
  const std::string target = (resolved.empty() ? path : resolved).string();
  struct stat old {};
  const bool exists = stat(target.c_str(), &old) == 0;
  // Renaming onto a device or a pipe, such as /dev/stdout, would replace it.
  const bool in_place = exists && !S_ISREG(old.st_mode);
  const std::string draft = in_place ? target : fmt::format("{}.{}.tmp", target, getpid());

  std::optional<SignalsHeld> held;
  if (!in_place) held.emplace();
  const bool allowed = !exists || access(target.c_str(), W_OK) == 0;
  const int descriptor = allowed ? open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
  bool done = descriptor >= 0 && write_all(descriptor, bytes);
  if (done && !in_place) {
    done = (!exists || fchmod(descriptor, old.st_mode) == 0) && fsync(descriptor) == 0 &&
           rename(draft.c_str(), target.c_str()) == 0;
  }
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  if (done) return;
  if (!in_place) unlink(draft.c_str());
  throw BadInput(Position::in(path.string()), fmt::format("cannot write it: {}", std::strerror(cause)));
}

}  // namespace profsim
