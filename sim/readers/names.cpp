#include "readers/names.hpp"

#include "scenario/choices.hpp"

namespace profsim {

std::vector<std::string> name_parts(std::string_view name) {
  std::vector<std::string> parts(1);
  for (const char letter : folded(name)) {
    if (letter >= 'a' && letter <= 'z') {
      parts.back() += letter;
    } else if (!parts.back().empty()) {
      parts.emplace_back();
    }
  }
  if (parts.back().empty()) parts.pop_back();
  return parts;
}

bool has_part(std::string_view name, Words parts) {
  return std::ranges::any_of(name_parts(name),
                             [parts](const std::string& part) { return is_among(part, parts); });
}

bool speaks_of_profiler(std::string_view name) {
  const std::vector<std::string> parts = name_parts(name);
  return std::ranges::any_of(parts, [](const std::string& part) {
    return part == "prof" || part == "kineto" || part.find("profil") != std::string::npos;
  });
}

bool speaks_of_length(std::string_view name) {
  const bool counts =
      has_part(name, words("steps", "step", "iters", "iter", "iterations", "iteration", "epochs", "epoch",
                           "batches", "rollout", "exit", "resume", "duration"));
  return counts && !has_part(name, words("lr", "warmup", "decay", "log", "logging", "save", "eval", "val",
                                         "gc", "wandb", "tensorboard", "scheduler"));
}

}  // namespace profsim
