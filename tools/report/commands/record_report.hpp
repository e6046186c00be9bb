#pragma once

#include <string>
#include <vector>

#include "document/node.hpp"
#include "profsim/verdict.hpp"
#include "record/record_job.hpp"
#include "report/terminal.hpp"

namespace profsim {

struct RecordReport {
  std::string device;
  Result predicted;
  RecordedJob job;
  std::vector<std::string> differences;

  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] std::string text(const Palette& palette) const;
  [[nodiscard]] Node tree() const;
};

}  // namespace profsim
