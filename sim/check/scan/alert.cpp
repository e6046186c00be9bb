#include "scan/alert.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace profsim {

Position place_in_file(const Position& position, const std::string& file) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(position.file(), unreadable))
    return {Position::in(file).source, 1, 1};
  return {Position::in(std::filesystem::path(position.file()).lexically_normal().string()).source,
          std::max(position.line, 1), std::max(position.column, 1)};
}

std::vector<Alert> alerts_of(const Findings& findings, const std::string& file) {
  std::vector<Alert> alerts;
  for (const Finding& cause : findings) {
    if (cause.caused_by) continue;
    Alert& alert = alerts.emplace_back(Alert{std::string(name(cause.code)), cause.level, cause.message,
                                             cause.help, cause.patch ? cause.patch->paste : "",
                                             place_in_file(cause.position, file)});
    for (const Finding& effect : findings) {
      if (effect.caused_by != cause.code) continue;
      alert.message += fmt::format("; so {}: {}", name(effect.code), effect.message);
      alert.level = std::max(alert.level, effect.level);
    }
  }
  return alerts;
}

}  // namespace profsim
