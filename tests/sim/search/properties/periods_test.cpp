#include <gtest/gtest.h>

#include <iostream>
#include <map>

#include "findings/diagnose.hpp"
#include "hosts/simulate.hpp"
#include "long_jobs.hpp"
#include "result/ledger.hpp"

namespace profsim::search_tests {
namespace {

struct SkipWatch final : Observer {
  [[nodiscard]] bool needs_every_step() const override { return false; }
  [[nodiscard]] bool lists_state() const override { return true; }
  void list_state(StateList& list) override { skipped |= list.skipped_count() > 0; }

  bool skipped = false;
};

struct Outcome {
  Result result;
  bool skipped = false;
};

Outcome outcome_of(const Scenario& job, const RunOptions& options, const ResultLimits& limits) {
  Ledger ledger(job, limits);
  SkipWatch watch;
  run_job(job, std::array<Observer*, 2>{&ledger, &watch}, options);
  return {ledger.close(), watch.skipped};
}

std::vector<std::string> messages_of(const Scenario& job, const Result& result) {
  std::vector<std::string> messages;
  for (const Finding& finding : diagnose(job, result)) messages.push_back(finding.message);
  return messages;
}

bool is_over_budget(const Result& result) {
  return result.unknown && result.unknown->kind == Unknown::Kind::over_budget;
}

/// With short lists and no patience, a job of a few hundred batches skips as one of a billion would.
TEST(Periods, SkippingChangesNoResultOrFindingOnAnyHost) {
  LongJobs jobs(15);
  std::map<std::pair<std::string_view, PolicyKind>, int> skip_counts;
  std::int64_t compared_count = 0;
  for (std::uint64_t index = 0; index < case_count(3000); ++index) {
    const Scenario job = jobs.draw(index);
    const ResultLimits limits{1 + index / 2 % 5, static_cast<std::int64_t>(2 + index / 2 % 3 * 2)};
    const Result stepped = outcome_of(job, {.fast_forward = false, .budget = 20'000}, limits).result;
    if (is_over_budget(stepped)) continue;
    const Outcome quick = outcome_of(job, {.patience = index % 7 == 0 ? 5 : 0}, limits);
    ASSERT_TRUE(quick.result == stepped) << "case " << index << ": " << text_of(job);
    ++compared_count;
    if (!quick.skipped) continue;
    ASSERT_EQ(messages_of(job, quick.result), messages_of(job, stepped)) << text_of(job);
    ++skip_counts[{host_of(job).name(), job.profiler.policy}];
  }
  std::int64_t skipped_count = 0;
  for (const RegisteredHost& host : all_hosts()) {
    for (const PolicyKind policy : all_of<PolicyKind>) {
      const int count = skip_counts[{host.name(), policy}];
      // Its one cycle never recurs, and it has no loop but that over steps.
      if (host.name() != "megatron") {
        EXPECT_GT(count, 0) << host.name() << ", " << name(policy);
      }
      skipped_count += count;
    }
  }
  std::cout << compared_count << " compared, of which " << skipped_count << " skipped periods\n";
}

TEST(Periods, SkippingChangesNoResultAtTheUsualLimits) {
  for (const std::string policy : {"upstream", "safe"}) {
    const std::string profiler = std::string("profiler: {schedule: {wait: 1, warmup: 1, active: 3}, policy: ")
                                     .append(policy)
                                     .append("}\n");
    for (const std::string rest :
         {"host: loop\nloop: {steps: 7, epochs: 9000, accumulation: 2, val_steps: 2, val_step_call: true}",
          "host: lightning\ntrainer: {max_epochs: 4000, val_check_interval: 4}\ndata: {train: 9, val: 2}",
          "host: script\nscript: [start, {repeat: 30000, calls: [batch, step, phase_val, batch, "
          "phase_train]}]"}) {
      const Scenario scenario = job(profiler + rest);
      const Outcome quick = outcome_of(scenario, {}, {});
      EXPECT_TRUE(quick.skipped) << text_of(scenario);
      EXPECT_TRUE(quick.result == simulate(scenario, {.fast_forward = false})) << text_of(scenario);
    }
  }
}

}  // namespace
}  // namespace profsim::search_tests
