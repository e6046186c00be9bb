#pragma once

#include <string>
#include <vector>

#include "document/spelling.hpp"
#include "document/text_file.hpp"
#include "job/check.hpp"

namespace profsim {

inline Job job_of(const std::string& bytes, const std::vector<std::string>& settings = {}) {
  const Position origin = Position::in("job.yaml");
  return load_job({{decode_text(bytes, origin).text, origin}}, settings);
}

/// Each trace's spans, with "~" after a partial one.
inline std::vector<std::string> traces_of(const Result& result) {
  std::vector<std::string> traces;
  traces.reserve(result.traces.size());
  for (const Trace& trace : result.traces)
    traces.push_back(trace.batches.text() + (trace.partial ? "~" : ""));
  return traces;
}

inline std::vector<std::string> codes_of(const Check& check) {
  std::vector<std::string> codes;
  codes.reserve(check.findings.size());
  for (const Finding& finding : check.findings) codes.emplace_back(name(finding.code));
  return codes;
}

}  // namespace profsim
