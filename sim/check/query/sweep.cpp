#include "query/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"
#include "job/check.hpp"
#include "query/resumed_run.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

// A resume that simulates little still costs as much as this many events.
constexpr std::int64_t cost_of_resume = 500;

/// A job's checkpoints of one kind: each multiple of `interval` up to `last`, as values of `key`.
struct Series {
  std::string key;
  std::int64_t interval = 1;
  std::int64_t last = 0;
  std::int64_t loop_period = 1;

  [[nodiscard]] std::int64_t count() const { return last / interval; }
  [[nodiscard]] std::int64_t point(std::int64_t index) const { return (index + 1) * interval; }
};

/// The steps after which the schedule's windows come again, or 1 if a phase only ever has one.
std::int64_t window_period(const Scenario& job) {
  const std::optional<ScheduleOptions> numbers = schedule_options(job);
  if (numbers && (numbers->repeat == 1 || profiler_model(job).counting.stops_at_first_save)) return 1;
  return std::max<std::int64_t>(cycle_of(job).length, 1);
}

class Sweeper {
 public:
  Sweeper(const Scenario& job, const SweptRun& fresh, const SweepOptions& options, Sweep& sweep)
      : job_(job), fresh_(fresh), options_(options), sweep_(sweep) {}

  void sweep(const Series& series) {
    if (series.count() == 0 || !sweep_.cannot_tell.empty()) return;
    const auto [stride, kind] = choose_stride(series);
    const std::int64_t fewest_runs =
        std::min(kind == CheckpointClasses::Stride::period ? stride : landmark_count(), series.count());
    bool is_over_budget = false;
    const CheckpointClasses classes(
        series.count(), stride, kind, [&](std::int64_t index, std::int64_t sorted_count) {
          is_over_budget = budget_ < 0 || is_far_past_budget(fewest_runs);
          if (is_over_budget || (options_.carry_on && !options_.carry_on(sorted_count, series.count())))
            return std::optional<ResumeShape>();
          return std::optional(shape_of(fresh_, resume(series, index), job_));
        });
    for (const ResumeEffect effect : all_of<ResumeEffect>) add_group(series, classes, effect);
    if (classes.known_count() == series.count()) return;
    std::string reason = is_over_budget ? "the sweep is past its budget; try fewer checkpoints with --every N"
                                        : "the sweep was interrupted";
    if (!classes.was_ended()) reason = describe(*resume(series, classes.known_count()).result.unknown);
    sweep_.cannot_tell =
        fmt::format("from {} {} on, {}", series.key, series.point(classes.known_count()), reason);
  }

 private:
  [[nodiscard]] std::int64_t landmark_count() const {
    return fresh_.extent.pass_count + std::max(fresh_.extent.change_count, fresh_.extent.recording_count);
  }

  /// Is judged once a twentieth is spent, so that the first checkpoints still get their answer. The margin
  /// allows for later resumes, which have less left to run.
  [[nodiscard]] bool is_far_past_budget(std::int64_t fewest_runs) const {
    const std::int64_t spent = options_.budget - budget_;
    return spent > options_.budget / 20 && fewest_runs > 4 * options_.budget / (spent / sweep_.run_count);
  }

  /// Whichever should take fewer runs: a few for each class, or a search for each pass and window.
  [[nodiscard]] std::pair<std::int64_t, CheckpointClasses::Stride> choose_stride(const Series& series) const {
    using enum CheckpointClasses::Stride;
    using Classes = SweepOptions::Classes;
    const std::int64_t length = product_or_zero(series.loop_period, window_period(job_));
    const std::int64_t stride = length == 0 ? series.count() : length / std::gcd(length, series.interval);
    // A fault's batch counts from the resume, so it moves across edges that no shape tells of.
    if (options_.classes == Classes::none || job_.faults != Faults{}) return {series.count(), period};
    const bool periods_are_cheaper = std::min(stride, series.count()) / 4 <= landmark_count();
    if (options_.classes == Classes::cheapest ? periods_are_cheaper : options_.classes == Classes::periods)
      return {stride, period};
    return {1, neighbours};
  }

  SweptRun resume(const Series& series, std::int64_t index) {
    const bool restarts = sweep_.loop_resume == Sweep::LoopResume::restarts;
    Scenario resumed = resumed_at(job_, series.key, series.point(index));
    if (restarts) own_loop(resumed)->resume_step = 0;
    SweptRun run(resumed, options_.run, restarts ? series.point(index) : 0);
    budget_ -= cost_of_resume + run.cost;
    ++sweep_.run_count;
    return run;
  }

  void add_group(const Series& series, const CheckpointClasses& classes, ResumeEffect effect) {
    ResumeGroup group{effect, series.key, classes.count_of(effect)};
    if (group.count == 0) return;
    group.checkpoints = classes.runs_of(effect, longest_list + 1);
    group.truncated = group.checkpoints.size() > longest_list;
    if (group.truncated) group.checkpoints.pop_back();
    group.example = compare_runs(fresh_, resume(series, group.checkpoints.front().first), job_).second;
    for (LoggedSteps& run : group.checkpoints) run = {series.point(run.first), series.point(run.last)};
    sweep_.groups.push_back(std::move(group));
  }

  const Scenario& job_;
  const SweptRun& fresh_;
  const SweepOptions& options_;
  Sweep& sweep_;
  std::int64_t budget_ = options_.budget;
};

/// Few loops assign `step_num`, so only a job that says so is taken to.
Sweep::LoopResume loop_resume_of(const Job& job) {
  using enum Sweep::LoopResume;
  if (!runs_own_loop(job.scenario)) return no_loop;
  const bool is_given =
      job.document.find("resume_step") != nullptr || job.document.find_path("loop.resume_step") != nullptr;
  return is_given ? sets_step_num : restarts;
}

/// Whether a resume may fall between two validations whose batches step the schedule.
bool resumes_between_validations(const Scenario& job, std::int64_t interval) {
  return loop_of(job).val_steps > 0 && loop_of(job).val_step_call && job.validate_every > 0 &&
         interval % job.validate_every != 0;
}

}  // namespace

std::string Sweep::assumption() const {
  if (loop_resume == LoopResume::no_loop) return "";
  return loop_resume == LoopResume::restarts
             ? "the resumed loop runs the steps that are left with a new profiler, whose schedule starts "
               "again at 0. "
               "If your loop assigns the checkpoint's step to prof.step_num, add --set loop.resume_step=0"
             : "the resumed loop assigns the checkpoint's step to prof.step_num, since the job gives a "
               "resume_step. "
               "If your loop does not, leave that key out";
}

Verdict Sweep::verdict(bool strict) const {
  const ResumeEffect least_bad = strict ? ResumeEffect::skips_warmup : ResumeEffect::loses;
  if (!obstacle.empty() || (!groups.empty() && groups.front().effect <= least_bad)) return Verdict::failed;
  return cannot_tell.empty() ? Verdict::passed : Verdict::cannot_tell;
}

Sweep sweep(const Job& job, std::optional<std::int64_t> interval, const SweepOptions& options) {
  Scenario start = job.scenario;
  const Checkpoints checkpoints = host_of(start).training.resumes;
  if (checkpoints == Checkpoints::none) {
    throw BadInput(position_of(job.document, "host"),
                   "profsim cannot see how this job resumes. To check one resume, pass the job's own flags "
                   "to 'profsim check' after --");
  }
  if (interval && *interval < 1) throw InputError("--every must be 1 or more");
  if (LoopSpec* loop = own_loop(start); loop != nullptr && loop->steps) {
    if (loop->epochs > 1 || loop_resume_step(start) > limits::number / loop->accumulation) {
      return {.cannot_tell =
                  "where in its data a loop of several epochs, or of that length, goes on after a resume is "
                  "not modelled; check one resume with loop.resume_step"};
    }
    *loop->steps += loop_resume_step(start) * loop->accumulation;
    loop->resume_step = 0;
  }
  start.resume_step = 0;
  start.resume_epoch.reset();
  std::erase_if(start.gaps, [](const Gap& gap) { return gap.key.starts_with("resume_"); });

  const SweptRun fresh(start, options.run);
  Sweep found{interval.value_or(std::max<std::int64_t>(start.checkpoint_every, 1)),
              naming_steps(fresh.extent.captured, start)};
  found.loop_resume = loop_resume_of(job);
  if (found.loop_resume == Sweep::LoopResume::restarts &&
      resumes_between_validations(start, found.interval)) {
    found.cannot_tell =
        "validation steps the schedule, and a resume between two validations is not modelled; "
        "give --every a multiple of validate_every";
  } else if (fresh.result.endless) {
    found.cannot_tell = "the job never ends, so it has no last checkpoint; give it an end with --set";
  } else if (fresh.extent.is_cut) {
    found.cannot_tell = describe(*fresh.result.unknown);
  } else if (fresh.result.unknown) {
    found.cannot_tell = describe_unknown(check({start, job.document}));
  } else if (fresh.result.failure || !fresh.extent.trained || !uses_recorder(start)) {
    found.obstacle =
        fresh.findings.empty() ? "the job captures no training step" : fresh.findings.front().message;
  }
  if (!found.cannot_tell.empty() || !found.obstacle.empty()) return found;

  Sweeper sweeper(start, fresh, options, found);
  const LoopPeriod period = host_of(start).training.period(start);
  const bool by_epoch =
      checkpoints == Checkpoints::by_epoch ||
      (checkpoints == Checkpoints::by_step_or_epoch && !interval && start.checkpoint_every == 0);
  if (checkpoints != Checkpoints::by_epoch) {
    sweeper.sweep({resume_step_key(start), found.interval, fresh.extent.trained->last - fresh.extent.base,
                   period.step_count});
  }
  if (by_epoch) sweeper.sweep({"resume_epoch", 1, fresh.extent.last_epoch, period.epoch_count});
  std::ranges::stable_sort(found.groups, {}, &ResumeGroup::effect);
  return found;
}

Node sweep_tree(const Sweep& sweep) {
  Node tree = Node::map();
  tree.set("format", Node::number(1));
  tree.set("every", Node::number(sweep.interval));
  tree.set("resumes", list_of(sweep.groups, [](const ResumeGroup& group) {
             Node node = Node::map();
             node.set("effect", name_node(group.effect));
             node.set("key", Node::string(group.key));
             node.set("count", Node::number(group.count));
             node.set("checkpoints", list_of(group.checkpoints, [](const LoggedSteps& run) {
                        return Node::string(run.text());
                      }));
             if (group.truncated) node.set("truncated", Node::boolean(true));
             if (group.effect != ResumeEffect::unchanged) node.set("example", Node::string(group.example));
             return node;
           }));
  if (const std::string assumption = sweep.assumption(); !assumption.empty())
    tree.set("assumes", Node::string(assumption));
  if (!sweep.obstacle.empty()) tree.set("error", Node::string(sweep.obstacle));
  if (!sweep.cannot_tell.empty())
    tree.set("cannot_tell", Node::map()).set("message", Node::string(sweep.cannot_tell));
  return tree;
}

}  // namespace profsim
