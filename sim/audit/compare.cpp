#include <fmt/core.h>

#include <algorithm>

#include "audit/audit.hpp"
#include "document/spelling.hpp"
#include "result/host_terms.hpp"
#include "result/result_tree.hpp"
#include "result/simulate.hpp"

namespace profsim {
namespace {

using RankTraces = std::vector<const TraceFacts*>;

/// Empty if the file holds what was predicted, as far as it says. `labels` are the predicted trace's.
std::string difference_between(const TraceFacts& real, const Trace& predicted,
                               const std::vector<std::int64_t>& labels) {
  if (real.steps != labels)
    return fmt::format("it holds steps {}, and {} were predicted", number_runs(real.steps),
                       number_runs(labels));
  const bool marked = !real.batches.empty() && !real.batches.truncated && !predicted.batches.truncated;
  if ((marked && real.batches.spans != predicted.batches.spans) ||
      (real.state == FileState::empty && !predicted.batches.empty())) {
    return fmt::format("it holds {}, and {} was predicted", real.batches.text(), predicted.batches.text());
  }
  for (const Phase phase : real.phases) {
    // Lightning runs its sanity batches through validation_step.
    if (predicted.batches.holds(phase) || (phase == Phase::val && predicted.batches.holds(Phase::sanity)))
      continue;
    return fmt::format("it holds {} batches, and {} was predicted", name(phase), predicted.batches.text());
  }
  return "";
}

void compare_rank(Audit& audit, const std::string& whose, RankTraces files, const Result& result) {
  const auto add = [&audit](std::string_view code, std::string file, std::string message) {
    audit.differences.push_back({code, Level::error, std::move(file), std::move(message)});
  };
  if (result.trace_count > std::ssize(result.traces)) {
    if (std::ssize(files) != result.trace_count) {
      add("wrong-count", "",
          fmt::format("{} has {}, and {} were predicted", whose, counted(std::ssize(files), "trace"),
                      grouped(result.trace_count)));
    }
    files.resize(std::min(files.size(), result.traces.size()));
  }
  // Matches are taken out first, so that one missing file does not make all the later ones differ.
  std::vector<const Trace*> unmatched;
  for (const Trace& predicted : result.traces) {
    const std::vector<std::int64_t> labels = step_labels(predicted);
    const auto match = std::ranges::find_if(
        files, [&](const TraceFacts* file) { return difference_between(*file, predicted, labels).empty(); });
    if (match == files.end()) {
      unmatched.push_back(&predicted);
    } else {
      files.erase(match);
    }
  }
  for (std::size_t index = 0; index < std::max(files.size(), unmatched.size()); ++index) {
    if (index >= files.size()) {
      add("missing-trace", "",
          fmt::format("{} lacks the predicted trace of {} (steps {})", whose,
                      unmatched[index]->batches.text(), number_runs(step_labels(*unmatched[index]))));
    } else if (index >= unmatched.size()) {
      add("unexpected-trace", files[index]->path.string(),
          fmt::format("it holds steps {}, and was not predicted", number_runs(files[index]->steps)));
    } else {
      add("different-trace", files[index]->path.string(),
          difference_between(*files[index], *unmatched[index], step_labels(*unmatched[index])));
    }
  }
}

/// A step's size varies from trace to trace, so this is a range. It needs a trace with work in it to scale
/// from.
std::optional<DiskEstimate> estimate_disk(const Audit& audit, const Result& result, std::int64_t rank_count) {
  std::vector<double> bytes_per_step;
  for (const TraceFacts& trace : audit.traces) {
    const std::int64_t steps = trace.step_count > 0 ? trace.step_count : trace.batches.batch_count;
    if (trace.state == FileState::whole && steps > 0)
      bytes_per_step.push_back(static_cast<double>(trace.disk_bytes) / static_cast<double>(steps));
  }
  if (bytes_per_step.empty()) return std::nullopt;
  double steps = 0;
  for (const Trace& trace : result.traces) {
    std::int64_t labels = 0;
    for (const StepRun& run : trace.steps) labels += run.count;
    steps += static_cast<double>(trace.steps.empty() ? trace.batches.batch_count : labels);
  }
  if (!result.traces.empty())
    steps *= static_cast<double>(result.trace_count) / static_cast<double>(result.traces.size());
  const auto [least, most] = std::ranges::minmax(bytes_per_step);
  const double all_steps = steps * static_cast<double>(rank_count);
  return DiskEstimate{least * all_steps, most * all_steps, static_cast<std::int64_t>(std::min(steps, 9e18)),
                      rank_count};
}

}  // namespace

void compare_with_prediction(Audit& audit, const Job& job) {
  const Result result = simulate(job.scenario);
  audit.unknown = result.unknown;
  if (result.unknown) return;
  audit.compared = true;
  find_missing_ranks(audit, job.scenario.ranks.value_or(0), named_ranks(job.scenario));

  // With a prediction, what matters is whether the folder agrees with it.
  std::erase_if(audit.problems, [](const AuditProblem& problem) { return problem.code == "no-trace"; });
  for (AuditProblem& problem : audit.problems) {
    if (problem.code == "empty-trace") problem.level = Level::warning;
  }

  std::map<std::string, RankTraces> by_rank;
  for (const TraceFacts& trace : audit.traces) {
    if (trace.stale || !trace.is_readable()) continue;
    by_rank[trace.rank ? fmt::format("rank {}", *trace.rank) : "process " + trace.process].push_back(&trace);
  }
  // A trace with nothing in it names no process.
  if (by_rank.size() == 2 && by_rank.contains("process ")) {
    const RankTraces nameless = by_rank.extract("process ").mapped();
    by_rank.begin()->second.insert(by_rank.begin()->second.end(), nameless.begin(), nameless.end());
  }
  if (by_rank.empty()) by_rank[""];
  for (const auto& [rank, files] : by_rank)
    compare_rank(audit, by_rank.size() == 1 ? "the folder" : rank, files, result);
  const std::int64_t seen_ranks = std::ssize(by_rank) + std::ssize(audit.missing_ranks);
  audit.disk =
      estimate_disk(audit, result, job.scenario.ranks ? profiled_rank_count(job.scenario) : seen_ranks);
}

}  // namespace profsim
