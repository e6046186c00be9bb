#include "readers/shell/variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/limits.hpp"

namespace profsim::shell {

std::string plain(const Text& text) {
  std::string letters;
  for (const Letter& letter : text) letters += letter.value == Letter::word_break ? ' ' : letter.value;
  return letters;
}

void Variables::assign(const std::string& name, Text value, bool appends) {
  history_[name].push_back({std::move(value), appends, open_branches_.back()});
}

std::optional<Text> Variables::value_of(const std::string& name) {
  const std::vector<Assignment>& history = history_[name];
  if (history.empty()) return std::nullopt;
  const auto is_certain = [this](const Assignment& assignment) {
    return std::ranges::binary_search(open_branches_, assignment.branch);
  };
  auto assignment = history.end() - 1;
  while (assignment != history.begin() && (assignment->appends || !is_certain(*assignment))) --assignment;

  Text value;
  for (; assignment != history.end(); ++assignment) {
    const bool may_replace = !assignment->appends && !value.empty();
    if (may_replace) value.push_back({});
    const std::size_t first = may_replace ? 0 : value.size();
    value.insert(value.end(), assignment->value.begin(), assignment->value.end());
    charge(1 + value.size() - first);
    if (is_certain(*assignment)) continue;
    for (std::size_t index = first; index < value.size(); ++index) value[index].conditional = true;
  }
  return value;
}

void Variables::enter_branch(bool certain) {
  if (open_branches_.size() > limits::nesting_depth) {
    throw BadInput(origin_, fmt::format("nested deeper than the limit of {} levels", limits::nesting_depth));
  }
  open_branches_.push_back(certain ? open_branches_.back() : ++branch_count_);
}

void Variables::leave_branch() {
  if (open_branches_.size() > 1) open_branches_.pop_back();
}

void Variables::charge(std::size_t letter_count) {
  letter_count_ += letter_count;
  if (letter_count_ <= limits::document_bytes) return;
  throw BadInput(origin_, fmt::format("past the limit of {} MiB, once variables are expanded",
                                      limits::document_bytes >> 20));
}

}  // namespace profsim::shell
