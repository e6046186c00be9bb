#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "trace_reading/written_trace.hpp"

namespace trace_reading {
namespace {

std::string read_plain_or_gzip(const std::string& path) {
  gzFile file = gzopen(path.c_str(), "rb");
  std::string text;
  std::array<char, 1 << 16> buffer{};
  for (int count = 0; (count = gzread(file, buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), count);
  const bool as_named = (gzdirect(file) == 0) == path.ends_with(".gz");
  if (gzclose(file) != Z_OK || !as_named) throw std::runtime_error("cannot read " + path);
  return text;
}

// For other readers to load, and for whoever must fix a test that failed on another machine.
void keep_copy(const std::filesystem::path& trace, const std::filesystem::path& scratch) {
  const char* folder = std::getenv("PROFSIM_KEEP_TRACES");
  if (folder == nullptr) return;
  const auto target = folder / scratch.filename() / trace.filename();
  std::filesystem::create_directories(target.parent_path());
  std::filesystem::copy_file(trace, target, std::filesystem::copy_options::overwrite_existing);
}

}  // namespace

std::vector<std::string> TraceScratch::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path())) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(path()));
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<WrittenTrace> TraceScratch::traces() const {
  std::vector<WrittenTrace> found;
  for (const std::string& name : files()) {
    keep_copy(path() / name, path());
    WrittenTrace& trace = found.emplace_back(parse_trace(read_plain_or_gzip(path() / name)));
    trace.path = path() / name;
    const std::vector<std::string> faults = format_faults(trace);
    if (!faults.empty()) throw std::runtime_error(name + ": " + faults.front());
  }
  return found;
}

WrittenTrace TraceScratch::only_trace() const {
  std::vector<WrittenTrace> found = traces();
  if (found.size() != 1) throw std::runtime_error("there are " + std::to_string(found.size()) + " traces");
  return std::move(found.front());
}

std::vector<std::string> TraceScratch::windows() const {
  std::vector<std::string> found;
  for (const WrittenTrace& trace : traces()) found.push_back(trace.window());
  return found;
}

}  // namespace trace_reading
