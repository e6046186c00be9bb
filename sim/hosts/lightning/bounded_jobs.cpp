#include "hosts/lightning/lightning.hpp"

namespace profsim::hosts::lightning {
namespace {

void vary_validation(Scenario& job, const Search::Visit& visit) {
  Spec& spec = spec_of(job);
  spec = {spec.max_epochs};
  if (job.data[Phase::val].batch_counts.empty()) return visit(job, true);
  for (const std::int64_t sanity_count : {2, 0}) {
    for (const bool mid_epoch : {false, true}) {
      if (mid_epoch && job.data[Phase::train].batch_counts.front() <= 2) continue;
      spec.num_sanity_val_steps = sanity_count;
      spec.val_check_interval = mid_epoch ? std::optional<BatchLimit>(std::int64_t{2}) : std::nullopt;
      spec.calls = {TrainerCall::fit, TrainerCall::validate};
      visit(job, false);
      spec.calls.pop_back();
      visit(job, true);
    }
  }
}

void vary_epochs(Scenario& job, std::int64_t most_epochs, const Search::Visit& visit) {
  for (std::int64_t epochs = 1; epochs <= most_epochs; ++epochs) {
    for (std::int64_t resumed = 0; resumed < epochs; ++resumed) {
      spec_of(job).max_epochs = epochs;
      job.resume_epoch = resumed > 0 ? std::optional(resumed) : std::nullopt;
      vary_validation(job, visit);
    }
  }
}

}  // namespace

void each_job(Scenario job, const JobBounds& bounds, const Search::Visit& visit) {
  for (std::int64_t train = 1; train <= bounds.train_batch_count; ++train) {
    for (std::int64_t val = 0; val <= bounds.val_batch_count; ++val) {
      job.data[Phase::train] = Loaders::of(train);
      job.data[Phase::val] = val > 0 ? Loaders::of(val) : Loaders{};
      vary_epochs(job, bounds.epoch_count, visit);
    }
  }
}

}  // namespace profsim::hosts::lightning
