#pragma once

#include <string>
#include <vector>

#include "report/terminal.hpp"
#include "testing/test_run.hpp"

namespace profsim {

std::string test_text(const std::vector<TestRun>& runs, const Palette& palette);
std::string test_json(const std::vector<TestRun>& runs);
std::string test_annotations(const std::vector<TestRun>& runs);
std::string test_junit(const std::vector<TestRun>& runs);

}  // namespace profsim
