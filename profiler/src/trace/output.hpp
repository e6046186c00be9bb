#pragma once

#include <string_view>

namespace profsim::recorder {

/// Where a trace's bytes go.
class Output {
 public:
  virtual ~Output() = default;

  /// Throws, with a message for the user, unless all were taken.
  virtual void write(std::string_view bytes) = 0;
};

}  // namespace profsim::recorder
