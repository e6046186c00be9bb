#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/encoding.hpp"

namespace profsim {

/// Lines of a file that go, and those that come in their place. Each has its own line end.
struct Hunk {
  std::size_t old_index = 0;  ///< of the first line that goes, or that the new ones come before
  std::vector<std::string> removed;
  std::vector<std::string> added;
};

/// A file in memory that knows which of its lines are still the user's, so that those keep their bytes.
class EditedFile {
 public:
  /// Throws BadInput if the bytes are no text.
  EditedFile(std::string name, std::string bytes);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& original_bytes() const { return original_bytes_; }
  /// With Unix line ends, as the parsers take it.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] std::vector<Hunk> hunks() const;
  /// A unified diff for `patch -p0`.
  [[nodiscard]] std::string diff() const;

  /// `text` should differ from the present one in one stretch of lines.
  void replace(std::string_view text);

 private:
  struct Line {
    std::string text;
    std::string end;
    std::optional<std::size_t> old_index;
  };

  static std::vector<Line> split(std::string_view text);

  std::string name_;
  std::string original_bytes_;
  Encoding encoding_;
  std::vector<Line> old_lines_;
  std::vector<Line> lines_;
};

}  // namespace profsim
