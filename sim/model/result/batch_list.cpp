#include "result/batch_list.hpp"

#include "document/spelling.hpp"

namespace profsim {

void BatchList::append(const BatchList& later, std::size_t most_spans) {
  const std::int64_t total = batch_count + later.batch_count;
  for (const Span& span : later.spans) append(span, most_spans);
  batch_count = total;
  phase_bits |= later.phase_bits;
  truncated |= later.truncated;
}

std::string BatchList::text() const {
  constexpr std::size_t shown_count = 4;
  std::vector<std::string> parts;
  for (const Span& span : spans) {
    if (parts.size() == shown_count) return joined(parts) + ", ...";
    parts.push_back(span.text());
  }
  return parts.empty() ? "no batch" : joined(parts);
}

}  // namespace profsim
