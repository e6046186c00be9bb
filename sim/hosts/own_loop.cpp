#include "hosts/own_loop.hpp"

#include <algorithm>

#include "scenario/profiler_setup.hpp"
#include "world/period_skipper.hpp"

namespace profsim::usual {
namespace {

/// The body of the `with` block. A batch is followed by any validation that its update makes due, then by the
/// `break` if it has one, and then by `step()`.
class LoopBody {
 public:
  LoopBody(const Scenario& job, World& world) : job_(job), loop_(loop_of(job)), world_(world) {}

  void run() {
    if (*loop_.steps == 0) return;
    PeriodSkipper periods(world_);
    for (; place_.epoch < loop_.epochs && begin_round(periods); ++place_.epoch) {
      if (!run_epoch()) return;
      if (job_.validate_every == 0) validate();
    }
  }

 private:
  bool begin_round(PeriodSkipper& periods) {
    return periods.begin_round([this](StateList& list) {
      list.until(place_.epoch, loop_.epochs);
      list.until(place_.batch_index, last_step_place_);
      list.every(place_.batch_index, loop_.step_every);
      list.every(place_.batch_index, loop_.accumulation);
      list.every(place_.optimizer_step, job_.validate_every);
      place_.list_state(list);
    });
  }

  /// Returns false if the loop breaks.
  bool run_epoch() {
    const std::int64_t until_break = world_.batches_through(Phase::train, job_.faults.stop_at);
    const std::int64_t batch_count = std::min(*loop_.steps, until_break);
    const bool breaks = until_break <= batch_count;
    // No step() follows the last batch if the loop breaks there, or steps before each batch.
    last_step_place_ = loop_.step_call == StepCall::after && !breaks ? batch_count : batch_count - 1;
    place_.batch_index = 0;
    if (loop_.step_call == StepCall::before) world_.apply(Call::step);
    PeriodSkipper periods(world_);
    while (place_.batch_index < batch_count && begin_round(periods)) {
      const std::optional<std::int64_t> due = next_validation(batch_count);
      train_until(due.value_or(batch_count), due ? *due - 1 : last_step_place_);
      if (!due) break;
      validate();
      if (*due <= last_step_place_ && steps_at(*due)) world_.apply(Call::step);
    }
    return !breaks;
  }

  /// The count of the epoch's batches after which the next pass runs, if that is `batch_count` at most.
  [[nodiscard]] std::optional<std::int64_t> next_validation(std::int64_t batch_count) const {
    if (job_.validate_every == 0 || loop_.val_steps == 0) return std::nullopt;
    const std::int64_t updates = job_.validate_every - place_.optimizer_step % job_.validate_every;
    if (updates > (batch_count - place_.batch_index) / loop_.accumulation) return std::nullopt;
    return place_.batch_index + updates * loop_.accumulation;
  }

  /// Whether `step()` comes between this many of the epoch's batches and the next.
  [[nodiscard]] bool steps_at(std::int64_t place) const {
    return loop_.step_call != StepCall::never && place % loop_.step_every == 0;
  }

  /// Runs the epoch's batches before `end`, with the `step()` calls up to `last_step_place`.
  void train_until(std::int64_t end, std::int64_t last_step_place) {
    if (has_places_) world_.apply(event::Locate{Phase::train, place_});
    std::int64_t done = place_.batch_index;
    place_ = place_.after(end - done);
    const std::int64_t rest_of_step = loop_.step_every - done % loop_.step_every;
    if (!steps_at(done) && done + rest_of_step <= last_step_place && steps_at(done + rest_of_step)) {
      world_.apply(event::Work{rest_of_step});
      world_.apply(Call::step);
      done += rest_of_step;
    }
    const std::int64_t step_count =
        steps_at(done) ? std::max<std::int64_t>(last_step_place - done, 0) / loop_.step_every : 0;
    world_.apply(event::SteppedWork{step_count, loop_.step_every});
    world_.apply(event::Work{end - done - step_count * loop_.step_every});
  }

  void validate() {
    if (loop_.val_steps == 0) return;
    world_.apply(Call::phase_val);
    world_.apply(event::Locate{Phase::val, {place_.epoch, 0, place_.optimizer_step}});
    loop_.val_step_call ? world_.apply(event::SteppedWork{loop_.val_steps})
                        : world_.apply(event::Work{loop_.val_steps});
    world_.apply(Call::phase_train);
  }

  const Scenario& job_;
  const LoopSpec& loop_;
  World& world_;
  // A bare loop over batches has no epochs or optimizer steps to report.
  bool has_places_ =
      loop_.epochs > 1 || loop_.accumulation > 1 || loop_.val_steps > 0 || job_.validate_every > 0;
  Place place_{.optimizer_step = loop_resume_step(job_), .batches_per_update = loop_.accumulation};
  std::int64_t last_step_place_ = 0;
};

}  // namespace

HostModel loop_model(std::string_view name) {
  return {
      .name = name,
      .profiler_use = in_every_job<ProfilerUse::torch>,
      .wrapper = nullptr,
      .counts_each_phase = false,
      .default_schedule = std::nullopt,
      .default_handler = in_every_job<Handler::none>,
      .batches_per_step = [](const Scenario& job) { return loop_of(job).step_every; },
      .first_schedule_step = loop_resume_step,
      .steps_before_batch = [](const Scenario& job) { return loop_of(job).step_call == StepCall::before; },
      .step_in_path = StepInPath::no};
}

void run_block(const Scenario& job, World& world) {
  if (!loop_of(job).steps) {
    return world.apply(
        Unknown{Unknown::Kind::missing_fact, "how many batches the loop runs on each rank", "loop.steps"});
  }
  world.apply(Call::start);
  if (!world.running()) return;  // `with` does not leave a block that it failed to enter
  world.apply(event::SetStep{loop_resume_step(job)});
  LoopBody(job, world).run();
  world.apply(Call::stop);
}

void run_later_calls(const Scenario& job, World& world) {
  for (const Call call : loop_of(job).then) {
    if (world.running()) world.apply(call);
  }
}

std::optional<SideWork> uncounted_validation(const Scenario& job) {
  return loop_of(job).val_steps == 0 ? std::optional(SideWork{}) : std::nullopt;
}

void skip_loop_validation(Scenario& job, const Result& /*result*/) {
  if (loop_of(job).val_steps == 0) return;
  own_loop(job)->val_steps = 0;
  job.validate_every = 0;
}

}  // namespace profsim::usual
