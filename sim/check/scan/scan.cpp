#include "scan/scan.hpp"

#include <algorithm>

#include "scan/capture.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

struct Task {
  const Candidate* candidate;
  JobSettings settings;
  bool is_declared = false;
  std::optional<ScannedJob> job;
  std::optional<BadInput> error;

  void run() {
    try {
      job = scan_job(*candidate, settings);
    } catch (const BadSettings&) {
      throw;
    } catch (const BadInput& bad) {
      const bool is_its_own = bad.position.file() == candidate->file;
      error = is_its_own ? bad : BadInput(Position::in(candidate->file), bad.what());
    } catch (const std::exception& fault) {
      error.emplace(Position::in(candidate->file), std::string("profsim itself failed: ") + fault.what());
    }
  }
};

std::vector<Task> tasks_for(const Inventory& inventory, SettingsFinder& finder, const JobSettings& flags) {
  std::vector<Task> tasks;
  for (const Candidate& candidate : inventory.candidates) {
    const fs::path file = whole_path(candidate.file);
    const std::shared_ptr<const Settings> settings = finder.in(file.parent_path());
    for (JobSettings& job : settings->jobs_of(file)) {
      job.overlay(flags);
      tasks.push_back({&candidate, std::move(job), settings->names(file)});
    }
  }
  return tasks;
}

std::set<std::string> places_of_alerts(const std::vector<Task>& tasks) {
  std::set<std::string> places;
  for (const Task& task : tasks) {
    if (!task.job || task.candidate->role == Candidate::Role::helper) continue;
    for (const Alert& alert : task.job->alerts) places.insert(alert.position.text());
  }
  return places;
}

void keep_only_jobs(std::vector<Task>& tasks, const Inventory& inventory) {
  const std::set<std::string> alerted = places_of_alerts(tasks);
  const auto is_new_error = [&alerted](const Alert& alert) {
    return alert.level == Level::error && !alerted.contains(alert.position.text());
  };
  const auto names_profiler = [&](const std::string& file) {
    return inventory.mentioning.contains(whole_path(file));
  };
  std::erase_if(tasks, [&](const Task& task) {
    if (task.candidate->role == Candidate::Role::job) return false;
    if (!task.job) return true;
    return task.candidate->role == Candidate::Role::helper
               ? std::ranges::none_of(task.job->alerts, is_new_error)
               : std::ranges::none_of(task.job->composed_files, names_profiler);
  });
}

/// For each file that a job composes, the first such job. Of two that compose each other, one stays a job.
std::map<fs::path, std::string> composers_among(const std::vector<Task>& tasks) {
  std::map<fs::path, std::string> composers;
  for (const Task& task : tasks) {
    if (!task.job || !task.candidate->program.empty() || composers.contains(whole_path(task.job->file)))
      continue;
    for (const std::string& file : task.job->composed_files) {
      if (whole_path(file) != whole_path(task.job->file)) composers.emplace(whole_path(file), task.job->file);
    }
  }
  return composers;
}

}  // namespace

std::vector<Alert> TreeScan::alerts() const {
  std::vector<Alert> all = unread_alerts;
  std::set<std::string> seen;
  for (const ScannedJob& job : jobs) {
    for (const Alert& alert : job.alerts) {
      if (seen.insert(alert.position.text() + alert.code + alert.message).second) all.push_back(alert);
    }
  }
  return all;
}

Verdict TreeScan::verdict(bool strict) const {
  const auto fails = [strict](const Alert& alert) { return strict || alert.level == Level::error; };
  if (std::ranges::any_of(alerts(), fails)) return Verdict::failed;
  const bool is_open = !unread.empty() || std::ranges::any_of(jobs, &ScannedJob::is_open);
  return strict && is_open ? Verdict::cannot_tell : Verdict::passed;
}

TreeScan scan(const std::vector<std::string>& paths, const JobSettings& flags, const Workers& workers) {
  SettingsFinder finder;
  const Listing listing = list_files(paths, finder);
  const Inventory inventory = find_jobs(listing, workers);
  std::vector<Task> tasks = tasks_for(inventory, finder, flags);
  workers("checking", tasks.size(), [&tasks](std::size_t index) { tasks[index].run(); });
  keep_only_jobs(tasks, inventory);

  TreeScan found{.parts = inventory.parts,
                 .unread = inventory.unread,
                 .file_count = listing.files.size(),
                 .test_count = inventory.test_count};
  found.unread.insert(found.unread.end(), listing.unread.begin(), listing.unread.end());
  const std::map<fs::path, std::string> composers = composers_among(tasks);
  for (Part& part : found.parts) {
    const auto composer = composers.find(whole_path(part.file));
    if (composer != composers.end()) part = {part.file, composer->second};
  }
  for (Task& task : tasks) {
    const auto composer = composers.find(whole_path(task.candidate->file));
    if (composer != composers.end() && !task.is_declared) {
      found.parts.push_back({task.candidate->file, composer->second});
    } else if (task.job) {
      std::erase_if(found.parts, [&task](const Part& part) { return part.file == task.job->file; });
      found.jobs.push_back(std::move(*task.job));
    } else {
      found.unread.push_back(*task.error);
    }
  }
  for (const BadInput& error : found.unread) {
    const fs::path file = whole_path(error.position.file());
    for (const JobSettings& job : finder.in(file.parent_path())->jobs_of(file)) {
      for (const Capture& capture : job.captures)
        found.unread_alerts.push_back(unconfirmed(capture, error.position.file(), error.cause));
    }
  }
  std::ranges::stable_sort(found.parts, {}, &Part::file);
  std::ranges::sort(found.unread, {}, [](const BadInput& error) { return std::string_view(error.what()); });
  return found;
}

}  // namespace profsim
