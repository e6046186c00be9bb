#pragma once

#include <string>
#include <vector>

#include "job/job.hpp"

namespace profsim {

/// A value written as `2..5`, or for a batch as `train:0..99`. Both ends are included.
struct ValueRange {
  std::string key;     ///< dotted, with a list's items numbered from 0
  std::string prefix;  ///< such as "train:"
  std::int64_t least = 0;
  std::int64_t most = 0;

  [[nodiscard]] std::string text() const;
  /// Writes one of its values into a document that has the key.
  void set(Node& document, std::int64_t value) const;
};

/// A scenario's document, with each range at its lower end.
struct RangedJob {
  Node document;
  std::vector<ValueRange> ranges;
};

/// As `load_job`, but ranges may stand in a scenario's files and in the settings. Throws BadInput.
RangedJob load_ranged_job(const std::vector<Source>& sources, std::vector<std::string> settings,
                          const Launch& launch = {});

}  // namespace profsim
