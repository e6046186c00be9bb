#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/scratch.hpp"

namespace trace_reading {

struct Event {
  std::string phase, category, name;
  std::int64_t pid = 0, tid = 0, id = 0;
  std::int64_t start_ns = 0, end_ns = 0;
  std::string binding;
  std::map<std::string, std::string> arguments;  // an array's elements are joined by commas

  [[nodiscard]] std::int64_t number(const std::string& key) const { return std::stoll(arguments.at(key)); }
  [[nodiscard]] bool on_gpu() const { return category == "kernel" || category.starts_with("gpu_"); }
  [[nodiscard]] bool is_call() const { return category.starts_with("cuda_"); }
  [[nodiscard]] bool is_step() const { return phase == "X" && name.starts_with("ProfilerStep#"); }
};

struct WrittenTrace {
  std::string path;
  std::string text;
  std::map<std::string, std::string>
      facts;  // all but the events, as "profsim.steps" or "deviceProperties.name"
  std::vector<Event> events;

  [[nodiscard]] std::vector<Event> of(const std::string& category) const;
  [[nodiscard]] const Event& named(const std::string& name) const;
  /// "NAME@STEP" for each kernel, sorted.
  [[nodiscard]] std::vector<std::string> kernels() const;
  /// The name of the range or step that an event's external id leads to.
  [[nodiscard]] std::string owner_of(const Event& event) const;
  /// Such as "train 3,4" or "val 2 partial".
  [[nodiscard]] std::string window() const;
};

/// Each way in which a trace differs from what Perfetto, TensorBoard and Holistic Trace Analysis need.
std::vector<std::string> format_faults(const WrittenTrace& trace);

/// Throws unless the text is strict JSON in UTF-8.
WrittenTrace parse_trace(std::string text);

/// A scratch folder whose files are traces.
class TraceScratch : public profsim::support::Scratch {
 public:
  /// Relative paths, sorted.
  [[nodiscard]] std::vector<std::string> files() const;
  /// Reads every file, in the order of their names. Throws if one has a format fault.
  [[nodiscard]] std::vector<WrittenTrace> traces() const;
  [[nodiscard]] WrittenTrace only_trace() const;
  [[nodiscard]] std::vector<std::string> windows() const;
};

}  // namespace trace_reading
