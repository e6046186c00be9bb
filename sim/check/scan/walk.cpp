#include "scan/walk.hpp"

#include <algorithm>
#include <sstream>
#include <unordered_set>

#include "document/spelling.hpp"
#include "document/text_file.hpp"
#include "readers/names.hpp"
#include "readers/python/python_reader.hpp"
#include "scan/git_index.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

std::optional<FileKind> kind_by_name(const fs::path& name) {
  if (has_python_name(name.native())) return FileKind::python;
  const std::string ending = folded(name.extension().native());
  if (is_among(ending, words(".yaml", ".yml", ".toml", ".json"))) return FileKind::config;
  if (is_among(ending, words(".sh", ".bash", ".sbatch", ".slurm"))) return FileKind::script;
  if (is_among(ending, words("", ".pbs", ".lsf", ".job", ".sub"))) return FileKind::by_first_line;
  return std::nullopt;
}

/// Installed packages are nobody's own jobs.
bool is_environment(const fs::path& folder) {
  std::error_code unreadable;
  return folder.filename() == "site-packages" || folder.filename() == "node_modules" ||
         fs::exists(folder / "pyvenv.cfg", unreadable) || fs::exists(folder / "conda-meta", unreadable);
}

class Walker {
 public:
  explicit Walker(SettingsFinder& settings) : settings_(settings) {}

  void add_path(const fs::path& given) {
    std::error_code error;
    const fs::file_status status = fs::status(given, error);
    if (status.type() == fs::file_type::not_found)
      throw BadInput(Position::in(given.string()), "there is no such file or folder");
    const fs::path whole = whole_path(given);
    if (!fs::is_directory(status)) {
      return add_file(given.lexically_normal(), whole, kind_by_name(given).value_or(FileKind::by_first_line),
                      true);
    }
    std::vector<fs::path> above;
    for (fs::path folder = whole; !is_repository_root(folder); folder = folder.parent_path()) {
      if (!folder.has_relative_path()) {
        above.clear();
        break;
      }
      above.insert(above.begin(), folder.parent_path());
    }
    ignore_files_.clear();
    for (const fs::path& folder : above) read_ignore_files(folder);
    const fs::path shown = given.lexically_normal() == "." ? "" : given.lexically_normal();
    add_folder(shown, whole, above.empty() ? GitIndex() : GitIndex(above.front()), false);
    // The settings may name a file in a folder that is hidden or ignored.
    for (const Settings::Entry* entry : settings_.entries()) {
      const fs::path inside = entry->exact_file.lexically_relative(whole);
      if (!entry->exact_file.empty() && *inside.begin() != "..")
        add_file(shown / inside, entry->exact_file, kind_by_name(inside).value_or(FileKind::by_first_line),
                 false);
    }
  }

  Listing listing;

 private:
  void add_file(const fs::path& shown, const fs::path& whole, FileKind kind, bool is_named) {
    if (whole.filename() == "pyproject.toml" || whole.filename() == "profsim.toml") return;
    if (!seen_.insert(whole.string()).second) return;
    listing.files.push_back(
        {shown.string(), kind, is_named, settings_.in(whole.parent_path())->names(whole)});
  }

  void read_ignore_files(const fs::path& folder) {
    for (const char* name : {".git/info/exclude", ".gitignore"}) {
      std::error_code unreadable;
      if (!fs::is_regular_file(folder / name, unreadable)) continue;
      try {
        std::istringstream lines(read_text(folder / name).text);
        PathPatterns& patterns = ignore_files_.emplace_back(folder);
        for (std::string line; std::getline(lines, line);) patterns.add(line);
      } catch (const BadInput& error) {
        listing.unread.push_back(error);
      }
    }
  }

  [[nodiscard]] bool is_ignored(const fs::path& path, bool is_folder) const {
    for (std::size_t depth = ignore_files_.size(); depth > 0; --depth) {
      if (const std::optional<bool> matches = ignore_files_[depth - 1].match(path, is_folder))
        return *matches;
    }
    return false;
  }

  /// In a folder that git ignores, only what it tracks counts.
  void add_folder(const fs::path& shown, const fs::path& whole, const GitIndex& outer, bool is_in_ignored) {
    const std::optional<GitIndex> own =
        is_repository_root(whole) ? std::optional(GitIndex(whole)) : std::nullopt;
    const GitIndex& index = own ? *own : outer;
    const std::ptrdiff_t outer_count = std::ssize(ignore_files_);
    read_ignore_files(whole);
    const std::shared_ptr<const Settings> settings = settings_.in(whole);
    std::vector<std::pair<fs::path, bool>> folders;
    std::error_code error;
    for (fs::directory_iterator entry(whole, error), end; !error && entry != end; entry.increment(error)) {
      const fs::path& path = entry->path();
      const fs::path name = path.filename();
      std::error_code vanished;
      // As in git, a link to a folder is not entered.
      const bool is_folder = !entry->is_symlink(vanished) && entry->is_directory(vanished);
      const std::optional<FileKind> kind = kind_by_name(name);
      if (name.native().starts_with('.') || (!is_folder && !kind) ||
          settings->excluded.match(path, is_folder).value_or(false))
        continue;
      const bool ignored = is_in_ignored || is_ignored(path, is_folder);
      if (ignored && !index.tracks(path, is_folder)) continue;
      if (!is_folder) {
        add_file(shown / name, path, *kind, false);
      } else if (!is_environment(path)) {
        folders.emplace_back(name, ignored);
      }
    }
    if (error) {
      listing.unread.emplace_back(Position::in(shown.empty() ? "." : shown.string()),
                                  "cannot list it: " + error.message());
    }
    for (const auto& [name, ignored] : folders) add_folder(shown / name, whole / name, index, ignored);
    ignore_files_.erase(ignore_files_.begin() + outer_count, ignore_files_.end());
  }

  SettingsFinder& settings_;
  std::vector<PathPatterns> ignore_files_;  ///< outermost first
  std::unordered_set<std::string> seen_;
};

}  // namespace

Listing list_files(const std::vector<std::string>& paths, SettingsFinder& settings) {
  Walker walker(settings);
  for (const std::string& path : paths) walker.add_path(path);
  std::ranges::sort(walker.listing.files, {}, &ListedFile::path);
  walker.listing.paths = paths;
  return std::move(walker.listing);
}

}  // namespace profsim
