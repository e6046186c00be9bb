#pragma once

#include <algorithm>
#include <cstdlib>

#include "jobs.hpp"
#include "search/fuzz/any_job.hpp"

namespace profsim::search_tests {

/// `$PROFSIM_CASES`, for a longer run than CI's.
inline std::uint64_t case_count(std::uint64_t usual) {
  const char* given = std::getenv("PROFSIM_CASES");
  return given != nullptr ? std::stoull(given) : usual;
}

/// The fuzzer's jobs, made long enough to repeat themselves.
class LongJobs {
 public:
  explicit LongJobs(std::uint64_t seed) : seed_(seed) {}

  /// The policies take turns.
  Scenario draw(std::uint64_t index) {
    Scenario job;
    (index % 2 == 0 ? safe_ : upstream_).draw(Generator(seed_, index), job);
    random_ = Generator(seed_ + 1, index);
    if (runs_script(job)) job.own_code = with_repeats(script_of(job), 2);
    Node tree = scenario_tree(job);
    for (Node& section : tree.items) {
      if (section.key != "stack" && section.key != "script")
        stretch(section, section.key == "profiler" ? 8 : 3);
    }
    try {
      return read_scenario(tree);
    } catch (const BadInput&) {
      return job;  // a number has left its range
    }
  }

 private:
  Script with_repeats(Script calls, int depth) {
    if (calls.empty() || depth == 0) return calls;
    const std::int64_t first = random_.between(0, std::ssize(calls) - 1);
    const std::int64_t end = random_.between(first + 1, std::ssize(calls));
    Script body = with_repeats({calls.begin() + first, calls.begin() + end}, depth - 1);
    calls.erase(calls.begin() + first + 1, calls.begin() + end);
    calls[static_cast<std::size_t>(first)] = script::Repeat{random_.mostly_low(1, 80), std::move(body)};
    return calls;
  }

  /// Enlarges whole numbers, and the batches of faults. Those that count a loop's rounds mostly grow.
  void stretch(Node& node, std::int64_t odds) {
    for (Node& item : node.items) stretch(item, odds);
    const std::string digits = node.text.substr(node.text.find(':') + 1);
    if (digits.empty() || digits.size() > 4 || digits.find_first_not_of("0123456789") != std::string::npos)
      return;
    const bool counts_rounds = node.key.ends_with("epochs") || node.key == "blocks" || node.key == "rounds" ||
                               node.key == "steps" || node.key == "max_steps" || node.key == "train_iters";
    if (counts_rounds ? random_.one_in(4) : !random_.one_in(odds)) return;
    const std::int64_t factor = random_.between(2, counts_rounds ? 60 : 12);
    const std::int64_t number = std::stoll(digits) * factor + random_.between(0, 3);
    node.text.replace(node.text.size() - digits.size(), digits.size(), std::to_string(number));
  }

  std::uint64_t seed_;
  Generator random_{0, 0};
  AnyJob safe_{PolicyKind::safe};
  AnyJob upstream_{PolicyKind::upstream};
};

}  // namespace profsim::search_tests
