#pragma once

#include "scan/scanned_job.hpp"
#include "sites/site.hpp"

namespace profsim {

struct TreeScan {
  std::vector<ScannedJob> jobs;  ///< in the order of their files, as are the other lists
  std::vector<Site> sites;
  std::vector<Part> parts;
  std::vector<BadInput> unread;
  std::vector<Alert> unread_alerts;  ///< of unread files that must capture some batches
  bool has_missed_work = false;  ///< an unread file may hold a profiler, or a declared job was not checked
  std::size_t file_count = 0;
  std::size_t test_count = 0;

  /// Each once, though several jobs may share the line.
  [[nodiscard]] std::vector<Alert> alerts() const;
  /// Only with `strict` does a warning fail, and is an open job or any unread file "cannot tell".
  [[nodiscard]] Verdict verdict(bool strict) const;
};

/// Checks each job under the paths by itself. `flags` overlay the settings of each. Throws BadInput for a
/// path that is not there, and for bad settings.
TreeScan scan(const std::vector<std::string>& paths, const JobSettings& flags, const Workers& workers);

}  // namespace profsim
