#pragma once

#include <stdexcept>

namespace profsim {

/// A file or setting that cannot be read. `what()` is "file:line:column: cause".
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace profsim
