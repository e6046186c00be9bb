#include "watch/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "document/emit.hpp"
#include "document/numbers.hpp"
#include "document/parse.hpp"
#include "document/text_file.hpp"
#include "document/write_file.hpp"
#include "readers/python/embedded_sources.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view rank_prefix = "rank";
constexpr const char* recovery =
    "import sys; sys.path.insert(0, sys.argv[1]); from profsim_watch.store import recover; "
    "recover(sys.argv[2])";

constexpr OutputKind capture_output{"a capture", [](std::string_view start) {
                                      constexpr std::string_view key = "description:";
                                      const std::size_t text =
                                          start.find_first_not_of(" \n\">|-", key.size());
                                      return start.starts_with(key) && text != std::string_view::npos &&
                                             start.substr(text).starts_with("Captured ");
                                    }};

/// Such as rank0.yaml or rank0-2.yaml.
bool is_capture_name(const std::string& name) {
  const std::size_t end = name.find_first_not_of("0123456789-", rank_prefix.size());
  return name.starts_with(rank_prefix) && end > rank_prefix.size() && end != std::string::npos &&
         name.substr(end) == ".yaml";
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code taken_as_empty;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, taken_as_empty))
    names.push_back(entry.path().filename());
  return names;
}

/// So that rank2 and rank2-2 come before rank10.
auto place_in_report(const std::string& name) {
  std::string_view rest = std::string_view(name).substr(std::min(name.size(), rank_prefix.size()));
  return std::tuple(parse_digits(rest.substr(0, rest.find('-'))), name.size(), name);
}

/// Nobody reads these before the job starts, so they need not be replaced whole.
void put(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    throw fs::filesystem_error("", {errno, std::generic_category()});
}

}  // namespace

RunFolder::RunFolder(fs::path out) : out_(std::move(out)) {
  for (const std::string& name : names_in(out_)) {
    if (is_capture_name(name)) require_replaceable(out_ / name, capture_output);
  }
  try {
    if (fs::absolute(out_).native().find(':') != std::string::npos)
      throw BadInput(Position::in(out_),
                     "PYTHONPATH cannot name a folder with ':' in its path; choose another");
    fs::create_directories(out_);
    std::string pattern = fs::canonical(out_) / ".watch-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw fs::filesystem_error("", {errno, std::generic_category()});
    path_ = pattern;
    for (const char* folder : {"claims", "journals", "seen"}) fs::create_directory(path_ / folder);
    for (const EmbeddedSource& source : watch_sources()) put(path_ / source.path, source.text);
    std::error_code not_linux;
    const fs::path program = fs::read_symlink("/proc/self/exe", not_linux);
    put(path_ / "program", not_linux ? "profsim" : program.native());
    put(path_ / "folder", fs::current_path().native());
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    throw BadInput(Position::in(out_), "cannot write in this folder: " + error.code().message());
  }
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Variables RunFolder::variables() const {
  std::string search_path = path_ / "profsim_watch/boot";
  if (const char* own = std::getenv("PYTHONPATH"); own != nullptr && *own != '\0')
    search_path += fmt::format(":{}", own);
  return {{"PYTHONPATH", search_path}, {"PROFSIM_WATCH_RUN", path_}};
}

std::vector<fs::path> RunFolder::collect_captures() const {
  if (!fs::exists(path_)) throw BadInput(Position::in(out_), "the job removed this folder, and its capture");
  recover_journals();
  std::vector<std::string> names = names_in(path_ / "claims");
  const std::vector<std::string> seen = names_in(path_ / "seen");
  for (const std::string& name : seen) {
    if (name.starts_with(rank_prefix) && std::ranges::count(names, name) == 0)
      write_bare_capture(names.emplace_back(name), true);
  }
  if (names.empty()) write_bare_capture(names.emplace_back("rank0"), !seen.empty());
  std::ranges::sort(names, {}, place_in_report);
  std::vector<fs::path> captures;
  captures.reserve(names.size());
  for (const std::string& name : names) captures.push_back(out_ / (name + ".yaml"));
  return captures;
}

void RunFolder::recover_journals() const {
  for (const std::string& name : names_in(path_ / "journals")) {
    fs::path journal = path_ / "journals" / name;
    if (journal.extension() != ".state") continue;
    const std::string python = read_text(journal.replace_extension(".python")).text;
    const std::vector<std::string> words{"-I", "-c", recovery, path_, journal.replace_extension()};
    // The job's own Python may be on another node.
    for (const std::string& program : {python, std::string("python3")}) {
      std::vector<std::string> command{program};
      command.insert(command.end(), words.begin(), words.end());
      if (run_child(command).start_error == 0) break;
    }
  }
}

void RunFolder::write_bare_capture(const std::string& name, bool was_watched) const {
  const char* no_profiler =
      "{host: script, profiler: {enabled: false}, script: [], expect: {warnings: [], traces: []}}";
  const char* unseen =
      "{host: script, profiler: {unread: [schedule, handler]}, script: [{unknown: 'no Python process of this "
      "job loaded the hook. The hook travels in PYTHONPATH, so the command must add to that variable rather "
      "than replace it, pass it into any container, and not run Python with -I, -E or -S'}, escape]}";
  Node capture = Node::map();
  capture.set("description", Node::string("Captured by profsim watch"));
  for (Node& item : parse_yaml(was_watched ? no_profiler : unseen, {}).items)
    capture.push_back(std::move(item));
  write_output(out_ / (name + ".yaml"), capture_output, to_yaml(capture));
}

}  // namespace profsim
