#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"

// The C++ side of profsim_reader/survey.py. It spares Python the files that cannot matter.
namespace profsim {

inline std::size_t word_hash(std::string_view word) { return std::hash<std::string_view>{}(word); }

/// What is kept of one Python file or notebook, of which there may be 100,000.
struct PythonDigest {
  PythonDigest(std::string file, std::string_view text);

  std::string path;
  bool may_profile;
  std::vector<std::size_t> import_words;  ///< their hashes, sorted
};

/// Where a profiler is made.
struct SitePlace {
  Position position;
  std::vector<std::string> users;  ///< the files that lead to it
  Node config;                     ///< for a `_target_` in a config file, the map that holds it
};

/// From the reader's answer.
std::vector<SitePlace> sites_in(const Node& answer);

struct PythonSurvey {
  struct Helper {
    std::string file;
    std::string script;  ///< one job that reaches it
  };

  std::vector<std::string> jobs;
  std::vector<Helper> helpers;
  std::vector<BadInput> unread;
  std::vector<SitePlace> sites;
};

/// If Python cannot be run, each file that may profile is unread.
PythonSurvey survey_python(const std::vector<PythonDigest>& files);

}  // namespace profsim
