#include "search/fuzz/fuzz.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "findings/diagnose.hpp"
#include "hosts/simulate.hpp"
#include "search/counterexamples/weight.hpp"
#include "search/counterexamples/workers.hpp"

namespace profsim {
namespace {

/// Lower is a better example: one that breaks little else, and then a small one.
struct Rank {
  std::int64_t score = 0;
  std::int64_t case_index = 0;

  auto operator<=>(const Rank&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 is wrong
};

std::int64_t score_of(const Scenario& scenario, const Checker& checker) {
  constexpr std::int64_t violation_weight = 12;
  return weight_of(scenario) + violation_weight * std::ssize(checker.violations());
}

/// The cases that showed one violation.
struct Group {
  static constexpr std::size_t kept_count = 6;

  void offer(const Rank& rank) {
    if (best.size() == kept_count && best.back() < rank) return;
    best.insert(std::ranges::upper_bound(best, rank), rank);
    best.resize(std::min(best.size(), kept_count));
  }

  std::int64_t case_count = 0;
  std::vector<Rank> best;
};

/// What one thread has seen. Shares add up to the same whichever way the cases were dealt.
struct Share {
  void run_case(const Cases& cases, const FuzzOptions& options, std::int64_t index) {
    cases.draw(Generator(options.seed, static_cast<std::uint64_t>(index)), scenario);
    const Checker checker = options.subject.checker(scenario, has_every_row ? nullptr : &outcome.rows);
    ++outcome.case_count;
    if (!checker.is_conclusive()) {
      ++outcome.inconclusive_count;
      return;
    }
    // Findings come with their messages, which cost several times what a case does.
    if (index < cases.usual_case_count() / 50 || index % 64 == 0) note_findings();
    if (checker.violations().empty()) {
      outcome.refused_count += checker.was_refused() ? 1 : 0;
      return;
    }
    ++outcome.failing_count;
    const Rank rank{score_of(scenario, checker), index};
    for (const Violation& violation : checker.violations()) {
      Group& group = groups[violation];
      ++group.case_count;
      group.offer(rank);
    }
  }

  void note_findings() {
    ++outcome.diagnosed_count;
    for (const Finding& finding : diagnose(scenario, simulate(scenario)))
      outcome.findings[finding.code] = true;
  }

  void add(const Share& other) {
    for (const auto count :
         {&FuzzOutcome::case_count, &FuzzOutcome::failing_count, &FuzzOutcome::refused_count,
          &FuzzOutcome::inconclusive_count, &FuzzOutcome::diagnosed_count}) {
      outcome.*count += other.outcome.*count;
    }
    outcome.rows.add(other.outcome.rows);
    for (const Code code : all_of<Code>) outcome.findings[code] |= other.outcome.findings[code];
    for (const auto& [violation, group] : other.groups) {
      groups[violation].case_count += group.case_count;
      for (const Rank& rank : group.best) groups[violation].offer(rank);
    }
  }

  FuzzOutcome outcome;
  std::map<Violation, Group> groups;
  Scenario scenario;
  bool has_every_row = false;  // from then on, the checker is the only observer, which is quicker
};

Share run_cases(const Cases& cases, const FuzzOptions& options) {
  const std::int64_t block_size = std::max<std::int64_t>(1, cases.usual_case_count() / 1000);
  std::atomic<std::uint64_t> next = 0;
  std::atomic<bool> halted = false;
  std::mutex total_lock;
  Share total;
  run_workers(options.thread_count, [&](std::size_t worker_index) {
    Share share;
    while (!halted) {
      // A block that was claimed is always finished, so the cases that ran have no gap.
      const std::uint64_t claimed = next.fetch_add(static_cast<std::uint64_t>(block_size));
      if (claimed >= static_cast<std::uint64_t>(options.case_count)) break;
      const auto first = static_cast<std::int64_t>(claimed);
      const std::int64_t end = first + std::min(block_size, options.case_count - first);
      for (std::int64_t index = first; index < end; ++index) share.run_case(cases, options, index);
      share.has_every_row = share.has_every_row || share.outcome.rows.is_complete(cases.policy());
      if (worker_index == 0 && options.carry_on && !options.carry_on(end)) halted = true;
    }
    const std::lock_guard lock(total_lock);
    total.add(share);
  });
  return total;
}

Scenario smallest_example(const Cases& cases, const FuzzOptions& options, const Violation& violation,
                          const Group& group) {
  Scenario smallest;
  std::optional<std::int64_t> lowest_score;
  for (const Rank& rank : group.best) {
    // The shrinker takes each case that this accepts, so the score only falls.
    std::int64_t score = rank.score;
    const auto still_fails = [&](const Scenario& scenario) {
      const Checker checker = options.subject.checker(scenario);
      if (!checker.is_conclusive() || !checker.saw(violation) || score_of(scenario, checker) > score)
        return false;
      score = score_of(scenario, checker);
      return true;
    };
    Scenario shrunk =
        cases.shrink(Generator(options.seed, static_cast<std::uint64_t>(rank.case_index)), still_fails);
    if (lowest_score && *lowest_score <= score) continue;
    lowest_score = score;
    smallest = std::move(shrunk);
  }
  return smallest;
}

}  // namespace

FuzzOutcome fuzz(const Cases& cases, const FuzzOptions& options) {
  Share total = run_cases(cases, options);
  std::vector<Counterexample>& examples = total.outcome.counterexamples;
  for (const auto& [violation, group] : total.groups) examples.push_back({violation, {}, group.case_count});
  run_tasks(examples.size(), options.thread_count, [&](std::size_t index) {
    const Violation& violation = examples[index].violation;
    examples[index].scenario = smallest_example(cases, options, violation, total.groups.at(violation));
  });
  return std::move(total.outcome);
}

}  // namespace profsim
