#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>

#include "document/encoding.hpp"
#include "document/limits.hpp"
#include "document/position.hpp"

namespace profsim {

struct Patch;

class TooLarge : public BadInput {
 public:
  using BadInput::BadInput;
};

/// A file's text with Unix line ends and no byte-order mark, and how to put them back as they were saved.
struct TextFile {
  std::string text;
  Encoding encoding;
  std::string line_end = "\n";
};

/// These three throw BadInput.
TextFile decode_text(std::string_view bytes, const Position& origin);
TextFile read_text(std::istream& stream, const Position& origin,
                   std::size_t byte_limit = limits::document_bytes);
TextFile read_text(const std::filesystem::path& path, std::size_t byte_limit = limits::document_bytes);

std::string read_bytes(std::istream& stream, const Position& origin, std::size_t byte_limit);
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

}  // namespace profsim
