#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "result/batch_list.hpp"
#include "scenario/choices.hpp"

namespace profsim {

enum class FileState : std::uint8_t { whole, empty, cut_off, damaged, not_a_trace };
constexpr auto spellings(FileState /*tag*/) {
  return words("ok", "empty", "cut-off", "damaged", "not-a-trace");
}

/// What one file holds. For a cut-off or damaged one, that is what came before the fault.
struct TraceFacts {
  std::filesystem::path path;
  FileState state = FileState::whole;
  std::string fault;
  std::int64_t disk_bytes = 0;

  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> world_size;
  std::string process;  ///< host and process id, as far as the trace gives them
  /// Seconds since 1970, by the trace's own timestamps.
  std::optional<double> start_s;
  std::optional<double> end_s;

  std::vector<std::int64_t> steps;  ///< `ProfilerStep#` labels in time order, up to `longest_list`
  std::int64_t step_count = 0;
  std::vector<Phase> phases;
  BatchList batches;  ///< empty unless the job marked its batches
  bool partial = false;
  std::int64_t dropped_record_count = 0;
  std::int64_t event_count = 0;
  std::map<std::string, std::int64_t, std::less<>> events_by_category;
  bool stale = false;

  [[nodiscard]] bool is_readable() const { return state == FileState::whole || state == FileState::empty; }
};

/// "2-4,7", from [2, 3, 4, 7]; cut if it is long.
std::string number_runs(const std::vector<std::int64_t>& numbers);

}  // namespace profsim
