#pragma once

#include "hosts/host.hpp"

namespace profsim::hosts::torchtitan {

struct Spec {
  std::int64_t steps = 10'000;
  // Their defaults differ by release.
  std::optional<std::string> dump_folder;
  std::optional<std::string> save_traces_folder;

  bool operator==(const Spec&) const = default;
};

inline const Spec& spec_of(const Scenario& job) { return job.host_keys.as<Spec>(); }
inline Spec& spec_of(Scenario& job) { return job.host_keys.as<Spec>(); }

inline constexpr Version newest_release{0, 3, 0};

/// What differs between releases, one row each.
struct Behaviour {
  Version release;

  bool sizes_window = release >= Version{0, 2};
  bool outputs_at_top = release >= Version{0, 2, 1};
  bool has_repeat = release >= Version{0, 3};
  bool takes_flags_alone = release >= Version{0, 3};
  bool compresses = release >= Version{0, 3};
};

ScheduleKeys schedule_keys();
HostKeyTable keys();
/// A key that the job's schedule needs and its release lacks, or nothing.
std::string_view missing_from_release(const Scenario& job);
Advice advice();
Dialect dialect();
void write(const Scenario& before, const Scenario& after, ConfigEditor& editor);

}  // namespace profsim::hosts::torchtitan
