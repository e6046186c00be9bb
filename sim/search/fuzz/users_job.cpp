#include "search/fuzz/users_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/simulate.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

/// How long a job is.
struct Survey final : Observer {
  void located(BatchId /*batch*/, const Place& place) override {
    if (place.batches_per_update != 0) epoch_count = place.epoch + 1;
  }
  void batches_ran(const BatchRun& run) override { batch_counts[run.span.phase] += run.span.count; }
  void gave_up(const Unknown& reason) override { unknown = reason; }

  PerPhase<std::int64_t> batch_counts;
  std::int64_t epoch_count = 0;
  std::optional<Unknown> unknown;
};

bool resumes_by_epoch(const Scenario& job) {
  const Checkpoints checkpoints = host_of(job).training.resumes;
  return checkpoints == Checkpoints::by_epoch || checkpoints == Checkpoints::by_step_or_epoch;
}

std::string resume_key(const Scenario& job) {
  return resumes_by_epoch(job) ? "resume_epoch" : resume_step_key(job);
}

}  // namespace

UsersJob::UsersJob(RangedJob job) : document_(std::move(job.document)), ranges_(std::move(job.ranges)) {
  constexpr std::int64_t usual_event_count = 50'000'000;
  document_.erase("expect");
  Numbers most;
  for (const ValueRange& range : ranges_) {
    least_.push_back(range.least);
    most.push_back(range.most);
  }
  job_ = read_scenario(document_);

  Survey survey;
  const std::array<Observer*, 1> observers{&survey};
  const std::int64_t event_count = run_job(build(most), observers);
  unknown_ = survey.unknown;
  usual_case_count_ = std::clamp<std::int64_t>(usual_event_count / (event_count + 1), 20, 100'000);
  if (ranges_.empty()) plan_interruptions(survey.batch_counts, survey.epoch_count);
}

void UsersJob::plan_interruptions(const PerPhase<std::int64_t>& batch_counts, std::int64_t epoch_count) {
  using Kind = Interruption::Kind;
  const auto add = [this](Kind kind, Phase phase, std::int64_t place_count) {
    if (place_count <= 0) return;
    interruptions_.push_back({kind, phase, std::min(place_count, limits::number)});
    least_.push_back(0);
  };
  for (const Phase phase : all_phases) {
    if (host_of(job_).reads("faults.stop_at")) add(Kind::stop, phase, batch_counts[phase]);
    add(Kind::raise, phase, batch_counts[phase]);
  }
  if (!host_of(job_).reads(resume_key(job_))) return;
  const std::int64_t step_count = job_.resume_step + batch_counts[Phase::train] / batches_per_step(job_);
  add(Kind::resume, Phase::train, resumes_by_epoch(job_) ? epoch_count - 1 : step_count);
}

std::vector<std::string> UsersJob::variations() const {
  std::vector<std::string> texts;
  texts.reserve(ranges_.size());
  for (const ValueRange& range : ranges_) texts.push_back(range.text());
  for (const auto& [kind, phase, place_count] : interruptions_) {
    if (kind == Interruption::Kind::resume) {
      texts.push_back(ValueRange{resume_key(job_), "", 1, place_count}.text());
    } else {
      const char* key = kind == Interruption::Kind::stop ? "faults.stop_at" : "faults.raise_at";
      texts.push_back(ValueRange{key, fmt::format("{}:", name(phase)), 0, place_count - 1}.text());
    }
  }
  return texts;
}

Numbers UsersJob::roll(Generator& generator) const {
  Numbers numbers = least_;
  for (std::size_t index = 0; index < ranges_.size(); ++index) {
    numbers[index] =
        generator.one_in(16) ? ranges_[index].most : generator.mostly_low(least_[index], ranges_[index].most);
  }
  if (interruptions_.empty()) return numbers;
  for (int count = generator.pick(std::array{0, 1, 1, 1, 1, 1, 2, 2}); count > 0; --count) {
    const auto index = static_cast<std::size_t>(generator.between(0, std::ssize(interruptions_) - 1));
    numbers[index] = generator.mostly_low(1, interruptions_[index].place_count);
  }
  return numbers;
}

Scenario UsersJob::build(const Numbers& numbers) const {
  if (!ranges_.empty()) {
    Node document = document_;
    for (std::size_t index = 0; index < ranges_.size(); ++index) ranges_[index].set(document, numbers[index]);
    return read_scenario(document);
  }
  Scenario scenario = job_;
  for (std::size_t index = 0; index < interruptions_.size(); ++index) {
    if (numbers[index] == 0) continue;
    const BatchId batch{interruptions_[index].phase, numbers[index] - 1};
    const Interruption::Kind kind = interruptions_[index].kind;
    if (kind == Interruption::Kind::stop) {
      scenario.faults.stop_at = batch;
    } else if (kind == Interruption::Kind::raise) {
      scenario.faults.at[Fault::raise] = batch;
    } else if (resumes_by_epoch(scenario)) {
      scenario.resume_epoch = numbers[index];
      scenario.resume_step = 0;
    } else {
      const bool is_loops = resume_step_key(job_) == "loop.resume_step";
      (is_loops ? own_loop(scenario)->resume_step : scenario.resume_step) = numbers[index];
    }
  }
  return scenario;
}

Scenario UsersJob::shrink(Generator generator, const Test& still_fails) const {
  return build(shrink_numbers(roll(generator), least_,
                              [&](const Numbers& numbers) { return still_fails(build(numbers)); }));
}

}  // namespace profsim
