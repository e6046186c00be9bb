#include "job/notes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "hosts/registry.hpp"
#include "hosts/terms.hpp"
#include "readers/python/python_reader.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

/// What the schedule alone shows, for a job whose length is not known.
void note_first_window(const Scenario& scenario, std::vector<std::string>& notes) {
  const std::optional<ScheduleOptions> options = schedule_options(scenario);
  const bool in_doubt = std::ranges::any_of(scenario.gaps, [](const Gap& gap) {
    return !gap.key.starts_with("trainer.") && !gap.key.starts_with("resume_");
  });
  // What a program needs depends on its calls, which its sites answer for.
  if (!options || in_doubt || !uses_recorder(scenario) || runs_script(scenario)) return;
  const std::int64_t first =
      options->skip_first + (options->skip_first_wait ? 0 : options->wait) + options->warmup;
  const std::int64_t step_count = first + options->active;
  notes.push_back(
      fmt::format("the schedule's first window is its steps {}, counted from 0, so the run needs at least {}",
                  LoggedSteps{first, step_count - 1}.text(), counted(step_count, "step")));
}

std::string host_caveat(const Scenario& scenario) {
  const std::optional<Package>& package = host_of(scenario).package;
  const Version& version = scenario.stack.host;
  if (!package) return "";
  if (!package->measured.empty()) return version_caveat(package->title, version, package->measured);
  if (version <= package->newest || version == Version::unreleased()) return "";
  return fmt::format("{} {} is newer than {}, the last release that was checked",
                     std::string_view(package->title), version.text(), package->newest.text());
}

}  // namespace

std::vector<std::string> notes_on(const Job& job, const Result& result) {
  const Scenario& scenario = job.scenario;
  std::vector notes{version_caveat("torch", scenario.stack.torch, measured_torch), host_caveat(scenario)};
  std::erase(notes, "");
  notes.insert(notes.end(), job.notes.begin(), job.notes.end());
  if (!profiling_is_on(scenario)) return notes;
  if (result.endless) {
    notes.emplace_back(
        "the job goes on without end, and from the batches that are shown it only repeats itself. "
        "To see what an early stop adds, set faults.stop_at");
  }
  for (std::string& note : host_of(scenario).advice.notes(scenario, job.document, result))
    notes.push_back(std::move(note));
  if (result.unknown && result.unknown->kind == Unknown::Kind::missing_fact && !places_own_window(scenario))
    note_first_window(scenario, notes);
  return notes;
}

std::string describe_basis(const Job& job) {
  const Scenario& scenario = job.scenario;
  const RegisteredHost& host = host_of(scenario);
  const auto version_of = [&job](std::string_view key, std::string_view title, const Version& version) {
    const Node* release = job.document.find_path(fmt::format("stack.{}", key));
    // A reader's inference from the keys is written nowhere.
    const bool given = release != nullptr && (job.python || release->position.source);
    return fmt::format("{} {}{}", title, version.text(), given ? "" : " (assumed)");
  };
  std::string versions = version_of("torch", "torch", scenario.stack.torch);
  if (host.package) versions += ", " + version_of(host.name(), host.package->title, scenario.stack.host);
  const bool is_python = has_python_name(job.document.position.file());
  return fmt::format(
      "{} {}{}{}.", is_python ? "Read, not run. Predicted for" : "Predicted for", versions,
      uses_drop_in(scenario) ? ", with profsim's own profiler" : "",
      host.evidence == Evidence::run
          ? ""
          : ". This trainer is modelled from its source, with its calls replayed on real torch");
}

}  // namespace profsim
