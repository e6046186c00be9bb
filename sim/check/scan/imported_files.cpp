#include "scan/imported_files.hpp"

#include <list>
#include <set>
#include <unordered_set>

#include "scan/skim.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

/// As far as the Python reader looks.
constexpr int most_folders_up = 3;

class ImportSearch {
 public:
  ImportSearch(const std::vector<std::string>& paths, const std::vector<PythonDigest>& inside) {
    for (const std::string& path : paths) seen_.insert(whole_path(path));
    for (const std::string& path : paths) list_above(whole_path(path));
    for (const PythonDigest& file : inside) words_.insert(file.import_words.begin(), file.import_words.end());
  }

  std::vector<PythonDigest> run() {
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      const fs::path path = *entry;
      if (path.filename() != "__init__.py" && !words_.contains(word_hash(path.stem().native()))) {
        ++entry;
        continue;
      }
      entries_.erase(entry);
      if (path.extension() == ".py") {
        read(path);
      } else {
        list(path, true);
      }
      entry = entries_.begin();
    }
    return std::move(found_);
  }

 private:
  void list_above(fs::path path) {
    std::error_code unreadable;
    if (!fs::is_directory(path, unreadable)) list(path = path.parent_path(), true);
    for (int up = 0; up < most_folders_up && !is_repository_root(path); ++up) {
      list(path = path.parent_path(), false);
      list(path / "src", false);
    }
  }

  void list(const fs::path& folder, bool takes_bare_folders) {
    std::error_code unreadable;
    if (!listed_.insert(fs::canonical(folder, unreadable)).second) return;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      const fs::path& path = entry.path();
      const bool is_importable = entry.is_directory(unreadable)
                                     ? takes_bare_folders || fs::exists(path / "__init__.py", unreadable)
                                     : path.extension() == ".py";
      if (is_importable && seen_.insert(path).second) entries_.push_back(path);
    }
  }

  void read(const fs::path& path) {
    try {
      found_.push_back(skim({path.string(), FileKind::python}).python.value());
      words_.insert(found_.back().import_words.begin(), found_.back().import_words.end());
    } catch (const BadInput&) {
      // It is not scanned, so it is named only by a job that imports it.
    }
  }

  std::set<fs::path> seen_;
  std::set<fs::path> listed_;
  std::list<fs::path> entries_;
  std::unordered_set<std::size_t> words_;
  std::vector<PythonDigest> found_;
};

}  // namespace

std::vector<PythonDigest> imported_files(const std::vector<std::string>& paths,
                                         const std::vector<PythonDigest>& inside) {
  return inside.empty() ? std::vector<PythonDigest>() : ImportSearch(paths, inside).run();
}

}  // namespace profsim
