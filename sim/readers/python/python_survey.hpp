#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/position.hpp"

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

struct PythonSurvey {
  struct Helper {
    std::string file;
    std::string script;         ///< one job that reaches it
    bool only_defines = false;  ///< importing it makes no profiler
  };

  std::vector<std::string> jobs;
  std::vector<Helper> helpers;
  std::vector<BadInput> unread;
};

/// If Python cannot be run, each file that may profile is a job, whose check says so.
PythonSurvey survey_python(const std::vector<PythonDigest>& files);

}  // namespace profsim
