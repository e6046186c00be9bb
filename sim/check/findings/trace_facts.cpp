#include "findings/trace_facts.hpp"

#include <fmt/format.h>

#include "document/spelling.hpp"

namespace profsim {

std::string number_runs(const std::vector<std::int64_t>& numbers) {
  constexpr std::size_t most_runs = 8;
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    if (runs.size() == most_runs) return joined(runs, ",") + ",...";
    while (last + 1 < numbers.size() && numbers[last + 1] - 1 == numbers[last]) ++last;
    runs.push_back(first == last ? std::to_string(numbers[first])
                                 : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return runs.empty() ? "none" : joined(runs, ",");
}

}  // namespace profsim
