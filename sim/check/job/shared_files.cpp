#include "job/shared_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/text_file.hpp"
#include "job/translate.hpp"
#include "readers/names.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

bool is_config_name(const fs::path& path) {
  return is_among(path.extension().string(), words(".yaml", ".yml", ".json", ".toml"));
}

bool may_name_files(const fs::path& path) {
  return is_config_name(path) ||
         is_among(path.extension().string(), words(".sh", ".bash", ".slurm", ".sbatch", ".pbs"));
}

/// Such as "experiment=big" for experiment/big.yaml.
std::string choice_of(const fs::path& file, std::string_view joint) {
  return fmt::format("{}{}{}", fs::absolute(file).parent_path().filename().string(), joint,
                     file.stem().string());
}

std::string text_or_nothing(const fs::path& path) {
  try {
    return read_text(path).text;
  } catch (const BadInput&) {
    return "";
  }
}

/// The files that a job is made of, and the others around them.
class Neighbourhood {
 public:
  explicit Neighbourhood(const Job& job) : job_(job), used_(job.files) {
    for (const Source& source : job.inputs->sources) {
      used_.push_back(source.origin.file());
      const ParsedFile file = parse_file(source.text, source.origin, nullptr, {});
      if (file.tree.is_null()) launch_text_ += source.text;
      if (file.tree.is_null()) scripts_.push_back(used_.back());
      if (!file.tree.is_null() && (job.is_scenario() || !overlays_scenario(file)))
        named_configs_.push_back(used_.back());
    }
    launch_text_ += joined(job.inputs->launch.arguments, " ");
  }

  /// Another job's file that shows this one to be shared, or nothing.
  [[nodiscard]] std::optional<fs::path> sharer_of(const std::string& file) const {
    const bool is_top = is_same_file(file, top_config());
    if (holds(scripts_, file) || (is_top && holds(named_configs_, file))) return std::nullopt;
    const bool is_layer = is_config_name(file) && !is_top;
    for (const fs::path& other : others_near(file)) {
      if (is_layer && other.extension() == fs::path(top_config()).extension()) return other;
      const std::string text = text_or_nothing(other);
      if (text.find(fs::path(file).filename().string()) != std::string::npos ||
          text.find(choice_of(file, ": ")) != std::string::npos)
        return other;
    }
    return std::nullopt;
  }

 private:
  static bool holds(const std::vector<std::string>& files, const fs::path& file) {
    return std::ranges::any_of(files, [&file](const std::string& one) { return is_same_file(one, file); });
  }

  /// The config that makes this job differ from the others: the option that its launch chooses, or else the
  /// last.
  [[nodiscard]] std::string top_config() const {
    std::string chosen;
    for (const std::string& file : job_.files) {
      const bool is_chosen =
          is_config_name(file) && launch_text_.find(choice_of(file, "=")) != std::string::npos;
      if (is_chosen && (chosen.empty() || !choice_of(chosen, "=").starts_with("experiment"))) chosen = file;
    }
    if (!chosen.empty()) return chosen;
    if (!named_configs_.empty()) return named_configs_.back();
    const auto last = std::find_if(job_.files.rbegin(), job_.files.rend(),
                                   [](const std::string& file) { return is_config_name(file); });
    return last != job_.files.rend() ? *last : "";
  }

  /// Those under the folders of the file and of the job's other files, in the order of their names.
  [[nodiscard]] std::vector<fs::path> others_near(const std::string& file) const {
    constexpr int most_entries = 5000;
    std::vector<fs::path> others;
    for (const std::string& beside : {file, top_config(), job_.inputs->sources.front().origin.file()}) {
      std::error_code unreadable;
      const fs::path folder = fs::path(beside).has_parent_path() ? fs::path(beside).parent_path() : ".";
      fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                             unreadable);
      for (int count = 0; !beside.empty() && entry != fs::end(entry) && count < most_entries;
           entry.increment(unreadable), ++count) {
        const fs::path& path = entry->path();
        if (path.filename().string().starts_with('.')) {
          entry.disable_recursion_pending();
        } else if (may_name_files(path) && path.filename() != "profsim.toml" &&
                   entry->is_regular_file(unreadable) && !holds(used_, path)) {
          others.push_back(path.lexically_normal());
        }
      }
    }
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
    return others;
  }

  const Job& job_;
  std::vector<std::string> used_;
  std::vector<std::string> scripts_;
  std::vector<std::string> named_configs_;
  std::string launch_text_;
};

}  // namespace

void require_own_files(const Job& job, const Patch& patch) {
  if (job.files.empty() && job.inputs->sources.size() < 2) return;
  const Neighbourhood neighbourhood(job);
  for (const EditedFile* file : patch.changed_files()) {
    if (const std::optional<fs::path> sharer = neighbourhood.sharer_of(file->name()))
      throw CannotEdit(fmt::format("{} may be shared with other jobs, such as that of {}", file->name(),
                                   sharer->string()));
  }
}

}  // namespace profsim
