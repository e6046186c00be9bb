#pragma once

#include "job/job.hpp"

namespace profsim {

/// One value that the prediction rests on.
struct Origin {
  std::string key;  ///< as `--set` takes it
  Node value;
  std::string source;  ///< "file:line", a flag, "default" or "not given"
};

/// Every value of the job's host, given or not.
std::vector<Origin> origins_of(const Job& job);

Node origins_tree(const Job& job);

}  // namespace profsim
