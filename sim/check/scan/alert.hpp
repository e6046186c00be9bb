#pragma once

#include "findings/explanations.hpp"
#include "job/check.hpp"

namespace profsim {

/// One cause with its effects, as CI shows it on a line.
struct Alert {
  std::string code;
  Level level = Level::warning;  ///< the worst among the cause and its effects
  std::string message;
  std::string help;
  std::string paste;
  Position position;  ///< always in a file
};

/// What a flag or a setting gave is placed at the start of `file`.
std::vector<Alert> alerts_of(const Findings& findings, const std::string& file);

Position place_in_file(const Position& position, const std::string& file);

}  // namespace profsim
