#include "scan/skim.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "document/spelling.hpp"
#include "document/text_file.hpp"
#include "readers/python/python_reader.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

// The Python reader's own limits.
constexpr std::size_t python_bytes = std::size_t{2} << 20;
constexpr std::size_t notebook_bytes = std::size_t{64} << 20;
// Larger JSON is data, such as a trace or a vocabulary.
constexpr std::size_t json_config_bytes = std::size_t{128} << 10;

std::optional<FileKind> kind_by_first_line(const ListedFile& file) {
  std::string line(80, '\0');
  std::ifstream(file.path).get(line.data(), std::ssize(line));
  if (line.starts_with("#!") && line.find("python") != std::string::npos) return FileKind::python;
  if (line.starts_with("#!") && line.find("sh") != std::string::npos) return FileKind::script;
  if (!file.is_named && !file.is_declared) return std::nullopt;
  const std::string text = read_text(file.path).text;
  if (resembles_python(file.path, text)) return FileKind::python;
  return text.find(" --") != std::string::npos ? FileKind::script : FileKind::config;
}

std::vector<std::string> files_named_in(std::string_view script) {
  constexpr std::string_view separators = " \t\n\"'=/;(){}<>|&,:";
  std::vector<std::string> names;
  while (!script.empty()) {
    const std::string_view word = script.substr(0, script.find_first_of(separators));
    const std::size_t dot = word.rfind('.');
    // In ${CONFIG:-a.toml} the name follows a dash.
    if (dot != std::string_view::npos && dot > 0)
      names.emplace_back(word.substr(word.starts_with('-') ? 1 : 0));
    script.remove_prefix(std::min(script.size(), word.size() + 1));
  }
  return names;
}

}  // namespace

bool mentions_profiler(std::string_view text, bool or_profile) {
  for (const std::string_view stem : {"rofil", "ROFIL"}) {
    for (std::size_t at = 0; (at = text.find(stem, at)) != std::string_view::npos; at += stem.size()) {
      const std::string ending = folded(text.substr(at + stem.size(), 3));
      if (or_profile || ending.starts_with("er") || ending == "ing") return true;
    }
  }
  return false;
}

bool may_hold_profiler(const std::string& path) {
  // Opening a pipe would wait for ever.
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return fs::is_directory(path, absent);
  std::ifstream file(path, std::ios::binary);
  std::string letters;
  // Without its zero bytes, UTF-16 spells the word as UTF-8 does.
  for (std::array<char, 1 << 16> block{}; file.read(block.data(), block.size()) || file.gcount() > 0;) {
    letters.erase(0, letters.size() - std::min<std::size_t>(letters.size(), 8));
    std::remove_copy(block.data(), block.data() + file.gcount(), std::back_inserter(letters), '\0');
    if (mentions_profiler(letters, true)) return true;
  }
  return !file.eof();
}

bool has_line_starting(std::string_view text, std::string_view start) {
  return text.starts_with(start) || text.find("\n" + std::string(start)) != std::string_view::npos;
}

Skim skim(const ListedFile& file) {
  std::error_code error;
  const bool is_regular = fs::is_regular_file(file.path, error);
  std::optional<FileKind> kind = file.kind;
  if (kind == FileKind::by_first_line) kind = is_regular ? kind_by_first_line(file) : std::nullopt;
  if (!kind) return {};
  if (!is_regular) {
    throw BadInput(Position::in(file.path),
                   error ? "cannot open it: " + error.message() : "not a regular file");
  }
  const std::string name = folded(file.path);
  std::size_t limit = limits::document_bytes;
  if (kind == FileKind::python) limit = name.ends_with(".ipynb") ? notebook_bytes : python_bytes;
  const std::uintmax_t size = fs::file_size(file.path, error);
  if (!error && size > json_config_bytes && name.ends_with(".json") && !file.is_named) return {};
  if (!error && size > limit)
    throw BadInput(Position::in(file.path), fmt::format("larger than the limit of {} MiB", limit >> 20));
  const std::string text = read_text(file.path, limit).text;
  if (kind == FileKind::python) return {.python = PythonDigest(file.path, text)};
  if (kind == FileKind::script) {
    return {.is_script = true,
            .mentions_profiler = mentions_profiler(text, true),
            .named_files = files_named_in(text)};
  }
  // JSON is mostly data, where the word may be one of a vocabulary's.
  if (name.ends_with(".json") && text.find("\"profil") == std::string::npos) return {};
  return {.mentions_profiler = mentions_profiler(text),
          .has_host = has_line_starting(text, "host:"),
          .has_defaults = has_line_starting(text, "defaults:")};
}

}  // namespace profsim
