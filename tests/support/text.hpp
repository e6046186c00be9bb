#pragma once

#include <stdexcept>
#include <string>

namespace profsim::support {

/// The text with each `old_part` replaced. Throws if there is none, so that a test cannot pass on an
/// unchanged sample.
inline std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  std::size_t at = text.find(old_part);
  if (at == std::string::npos) throw std::logic_error("the sample has no " + old_part);
  for (; at != std::string::npos; at = text.find(old_part, at + new_part.size()))
    text.replace(at, old_part.size(), new_part);
  return text;
}

}  // namespace profsim::support
