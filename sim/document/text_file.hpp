#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>

#include "document/limits.hpp"
#include "document/position.hpp"

namespace profsim {

struct Patch;

/// A file's bytes with Unix line ends and no byte-order mark, and how to put them back as they were saved.
struct TextFile {
  std::string text;
  std::string byte_order_mark;
  std::string line_end = "\n";
};

/// Bytes pass through as they are, UTF-8 or not. Only a file marked as UTF-16 is converted, since of the
/// readers yaml-cpp alone can take that. These three throw BadInput.
TextFile decode_text(std::string bytes, const Position& origin);
TextFile read_text(std::istream& stream, const Position& origin,
                   std::size_t byte_limit = limits::document_bytes);
TextFile read_text(const std::filesystem::path& path, std::size_t byte_limit = limits::document_bytes);

std::string read_bytes(const std::filesystem::path& path, std::size_t byte_limit);

/// While it lives, this thread reads the patch's files in place of those on disk, so that an edit to a file
/// that another names can be read back before it is written.
class StandIns {
 public:
  explicit StandIns(const Patch& patch);
  ~StandIns();
  StandIns(const StandIns&) = delete;
  StandIns& operator=(const StandIns&) = delete;

  /// Null if none stands in.
  static const Patch* current();

 private:
  const Patch* outer_;
};

bool is_same_file(const std::filesystem::path& left, const std::filesystem::path& right);

std::string encode_text(const TextFile& file);

/// Replaces the file whole or not at all, keeping its permissions and following a link. Throws BadInput.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The text with `replacement(byte)` in place of each stray byte: one that is no part of a UTF-8 character.
std::string replace_stray_bytes(std::string_view text, std::string (*replacement)(unsigned char));

/// Such as "\xe9".
std::string escaped_byte(unsigned char byte);

/// The text with each stray byte escaped.
inline std::string valid_utf8(std::string_view text) { return replace_stray_bytes(text, escaped_byte); }

}  // namespace profsim
