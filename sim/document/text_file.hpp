#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>

#include "document/limits.hpp"
#include "document/position.hpp"

namespace profsim {

/// A file's text as UTF-8 with Unix line ends, and how to put it back as it was saved.
struct TextFile {
  std::string text;
  std::string encoding = "UTF-8";
  std::string byte_order_mark;
  std::string line_end = "\n";
};

/// Takes UTF-8, UTF-16 with a byte-order mark, or Windows-1252. These three throw BadInput.
TextFile decode_text(std::string bytes, const Position& origin);
TextFile read_text(std::istream& stream, const Position& origin,
                   std::size_t byte_limit = limits::document_bytes);
TextFile read_text(const std::filesystem::path& path, std::size_t byte_limit = limits::document_bytes);

std::string encode_text(const TextFile& file);

/// Replaces the file whole or not at all, keeping its permissions and following a link. Throws BadInput.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The text with U+FFFD in place of each byte that is not UTF-8, as a file's name may hold.
std::string valid_utf8(std::string_view text);

}  // namespace profsim
