#pragma once

#include <gmock/gmock.h>

#include "document/spelling.hpp"
#include "job/check.hpp"
#include "support/scratch.hpp"
#include "support/text.hpp"

namespace profsim::configs {

using Strings = std::vector<std::string>;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline const std::string files = PROFSIM_SOURCE_DIR "/tests/data/configs/";
inline const Strings loaders{"data.train=100", "data.val=20"};

inline std::string sample(const std::string& name) { return support::contents_of(files + name); }

using support::replaced;

/// The files have no extension, so their content alone has to show what they are.
inline Job job_of(const Strings& texts, const Strings& settings = {}, const Strings& arguments = {}) {
  std::vector<Source> sources;
  for (const std::string& text : texts) sources.push_back({text, Position::in("file")});
  return load_job(sources, settings, {"", arguments});
}

/// The text of a job's one file, with the fix.
inline std::string fixed_text(const std::shared_ptr<const Patch>& patch) {
  return patch ? patch->files.front().text() : "no patch";
}

inline std::string traces_of(const Result& result) {
  Strings parts;
  for (const Trace& trace : result.traces) parts.push_back(trace.batches.text());
  return joined(parts, "; ");
}

/// The traces, "fails: ERROR", "needs KEY", "cannot tell" or "off".
inline std::string answer(const Strings& texts, const Strings& settings = {}, const Strings& arguments = {}) {
  const Check outcome = check(job_of(texts, settings, arguments));
  const Result& result = outcome.result;
  if (result.failure) return "fails: " + std::string(name(result.failure->error));
  if (result.unknown)
    return result.unknown->kind == Unknown::Kind::missing_fact ? "needs " + result.unknown->key
                                                               : "cannot tell";
  return find_code(outcome.findings, Code::profiling_off) != nullptr ? "off" : traces_of(result);
}

inline std::string refusal(const std::string& text) {
  try {
    job_of({text});
  } catch (const BadInput& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace profsim::configs
