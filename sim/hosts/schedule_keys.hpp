#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"
#include "scenario/host_model.hpp"
#include "scenario/key.hpp"

// Some trainers spell a schedule in keys of their own, in the section that has the host's name. Those keys
// are kept as the profiler's schedule.
namespace profsim {

struct ScheduleKey {
  std::string_view name;
  std::string_view help;
  std::optional<std::int64_t> standard;
  /// The value that a schedule needs it to have.
  std::optional<std::int64_t> (*value_in)(const ScheduleSpec& schedule);
  std::int64_t least = -limits::number;
};

/// `ScheduleKey::value_in` for a key that is one of the schedule's numbers under another name.
template <auto Number>
std::optional<std::int64_t> number_in(const ScheduleSpec& schedule) {
  return schedule.*Number;
}

/// The value of each of those keys in one job, given or default.
struct ScheduleValues {
  const std::vector<ScheduleKey>& rows;
  const Node& section;

  /// Throws BadInput.
  std::optional<std::int64_t> operator[](std::string_view name) const;
};

struct ScheduleKeys {
  /// The key that a finding about each of the schedule's numbers points at.
  struct Blame {
    Required<std::string_view> wait;
    Required<std::string_view> warmup;
    Required<std::string_view> active;
    Required<std::string_view> repeat;
  };

  Required<std::vector<ScheduleKey>> rows;
  Required<ScheduleSpec (*)(const ScheduleValues& values)> schedule;
  Blame blame;
  /// A key that the job's schedule needs and its release lacks, or nothing.
  HostModel::OfJob<std::string_view> missing_from_release;
};

/// The same keys as rows of the host's table.
Keys schedule_rows(std::string_view section, const ScheduleKeys& keys);

bool has_schedule_keys(const Scenario& job);

/// The schedule of a document: numbers under `profiler.schedule` go over those that the host's own keys come
/// to. The host must have schedule keys. Throws BadInput.
ScheduleSpec read_host_schedule(const Node& root, const Scenario& job);

/// The host's keys for the job's schedule, if there are any that give it in some release.
std::optional<Node> keys_for_schedule(const Scenario& job);

/// Whether the host, in the job's release, can be told to use the job's schedule.
bool host_can_express(const Scenario& job);

/// Whether this, such as "host.start", is one of the host's schedule keys.
bool is_schedule_key(const Scenario& job, std::string_view path);

/// The host's own key for one such as "profiler.schedule.wait". Any other key is returned as it is.
std::string host_key_for(const Scenario& job, std::string_view key);

}  // namespace profsim
