#include "audit/trace_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "document/position.hpp"
#include "document/spelling.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

bool has_trace_name(const fs::path& path) {
  const std::string name = folded(path.filename().string());
  // macOS leaves a "._" file beside each one that it copies. A ".tmp" file is a write that never finished.
  return !name.starts_with("._") && (name.ends_with(".json") || name.ends_with(".json.gz") ||
                                     name.ends_with(".json.tmp") || name.ends_with(".json.gz.tmp"));
}

class FolderWalk {
 public:
  explicit FolderWalk(std::vector<std::string>& notes) : notes_(notes) {}

  std::vector<fs::path> run(const fs::path& root) {
    std::error_code error;
    root_ = fs::canonical(root, error);
    if (const fs::directory_iterator opened(root, error); error)
      throw BadInput(Position::in(root.string()), "cannot read it: " + error.message());
    // Links come last, so that what has a name of its own goes by that.
    for (pending_.push_back(root); !pending_.empty();) {
      const fs::path path = std::move(pending_.front());
      pending_.pop_front();
      visit(path);
    }
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  void pass_over(const fs::path& path, const std::string& reason) {
    notes_.push_back(fmt::format("{} is passed over: {}", path.string(), reason));
  }

  static bool holds(const fs::path& folder, const fs::path& inner) {
    return std::ranges::mismatch(folder, inner).in1 == folder.end();
  }

  void visit(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (error == std::errc::too_many_symbolic_link_levels) return pass_over(path, "it is a link that loops");
    if (error && has_trace_name(path)) return files_.push_back(path);
    if (error) return pass_over(path, "it is a link that leads nowhere");
    const bool is_folder = fs::is_directory(real, error);
    if (!is_folder && (!has_trace_name(path) || !fs::is_regular_file(real, error))) return;
    if (is_folder && !seen_.empty() &&
        (holds(real, root_) || holds(real, fs::canonical(path.parent_path(), error))))
      return pass_over(path, "it is a link that loops, to a folder that holds it");
    if (const auto [first, is_new] = seen_.try_emplace(real, path); !is_new)
      return pass_over(path, "it is the same as " + first->second.string());
    is_folder ? list(path) : files_.push_back(path);
  }

  void list(const fs::path& folder) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
      entries.push_back(*entry);
    if (error) pass_over(folder, "cannot read it: " + error.message());
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_symlink(error)) {
        pending_.push_back(entry.path());
      } else if (entry.is_directory(error) || has_trace_name(entry.path())) {
        pending_.push_front(entry.path());
      }
    }
  }

  std::vector<std::string>& notes_;
  fs::path root_;
  std::deque<fs::path> pending_;
  std::map<fs::path, fs::path> seen_;  // by its real path
  std::vector<fs::path> files_;
};

}  // namespace

std::vector<fs::path> trace_files(const fs::path& path, std::vector<std::string>& notes) {
  std::error_code error;
  if (!fs::exists(path, error)) {
    throw BadInput(Position::in(path.string()),
                   error ? "cannot read it: " + error.message() : "no such file or folder");
  }
  return fs::is_directory(path, error) ? FolderWalk(notes).run(path) : std::vector{path};
}

}  // namespace profsim
