#pragma once

#include <functional>
#include <set>

#include "job/job.hpp"
#include "readers/python/python_survey.hpp"
#include "scan/walk.hpp"

namespace profsim {

/// Calls `work` with each index below `count`, on any threads, and throws what it throws.
using Workers = std::function<void(std::string_view stage, std::size_t count,
                                   const std::function<void(std::size_t)>& work)>;

/// A file that is worth a check.
struct Candidate {
  enum class Role : std::uint8_t {
    job,
    composer,  ///< it names no profiler, so it is a job only if a file that it composes does
  };

  std::string file;
  Role role = Role::job;
  std::string program;  ///< the Python job that this script launches, in this way
  Launch launch;
  int line = 0;  ///< of that launch
};

/// A file with a profiler that is not judged by itself.
struct Part {
  std::string file;
  std::string whole;
  bool is_chosen = true;  ///< false for an option that the config does not compose as it stands
};

struct Inventory {
  std::vector<Candidate> candidates;
  std::vector<Part> parts;
  std::vector<BadInput> unread;
  std::vector<SitePlace> sites;
  std::set<std::filesystem::path> mentioning;  ///< the configs and scripts that name a profiler
  std::size_t test_count = 0;                  ///< scenarios with an `expect` block
};

Inventory find_jobs(const Listing& listing, const Workers& workers);

}  // namespace profsim
