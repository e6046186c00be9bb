#include "query/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "check/check.hpp"
#include "findings/diagnose.hpp"
#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/simulate.hpp"
#include "query/run_extent.hpp"
#include "result/ledger.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

// For the whole sweep. A resume that simulates little still costs as much as `cost_of_resume` events.
constexpr std::int64_t sweep_budget = 200'000'000;
constexpr std::int64_t cost_of_resume = 1000;

struct Run {
  RunExtent extent;
  Result result;
  Findings findings;
  std::int64_t cost = 0;
  bool jumps;  ///< the trainer sets the step number, so a window can keep its place and lose its warm-up

  explicit Run(const Scenario& scenario)
      : extent(scenario), jumps(!runs_own_loop(scenario) && first_schedule_step(scenario) != 0) {
    Ledger ledger(scenario);
    cost = cost_of_resume + run_job(scenario, std::array<Observer*, 2>{&ledger, &extent});
    result = ledger.close();
    findings = diagnose(scenario, result);
  }

  [[nodiscard]] const Finding* crash() const {
    for (const Code code : {Code::recorder_misused, Code::job_fails, Code::stale_range}) {
      if (const Finding* finding = find_code(findings, code)) return finding;
    }
    return nullptr;
  }
};

/// The steps of `all` that are not in `others`. Both are in order.
Stretches without(const Stretches& all, const Stretches& others) {
  Stretches left;
  auto other = others.begin();
  for (LoggedSteps rest : all) {
    for (; other != others.end() && other->first <= rest.last; ++other) {
      if (other->first > rest.first) left.push_back({rest.first, other->first - 1});
      rest.first = std::max(rest.first, other->last + 1);
      if (other->last > rest.last) break;
    }
    if (rest.first <= rest.last) left.push_back(rest);
  }
  return left;
}

std::string naming_steps(const Stretches& stretches, const Scenario& job) {
  std::vector<std::string> parts;
  for (const LoggedSteps& steps : stretches) {
    parts.push_back(parts.size() < 3 ? steps.text() : "...");
    if (parts.size() > 3) break;
  }
  return parts.empty() ? "nothing" : fmt::format("{} {}", logged_step_noun(job), joined(parts));
}

std::pair<ResumeEffect, std::string> compare_runs(const Run& fresh, const Run& resumed, const Scenario& job) {
  if (const Finding* crash = resumed.crash()) return {ResumeEffect::crashes, crash->message};
  if (!resumed.extent.trained) return {ResumeEffect::unchanged, "nothing is left to train"};
  const Stretches due = without(fresh.extent.captured, {{-1, resumed.extent.trained->first - 1}});
  const Stretches missed = without(due, resumed.extent.captured);
  const Stretches added = without(resumed.extent.captured, due);
  if (!added.empty()) {
    return {ResumeEffect::shifts,
            fmt::format("it captures {}, where {} was due", naming_steps(resumed.extent.captured, job),
                        naming_steps(due, job))};
  }
  if (!missed.empty()) return {ResumeEffect::loses, fmt::format("it loses {}", naming_steps(missed, job))};
  const Finding* cold = resumed.jumps ? find_code(resumed.findings, Code::resume_moves_window) : nullptr;
  return cold != nullptr ? std::pair(ResumeEffect::skips_warmup, cold->message)
                         : std::pair(ResumeEffect::unchanged, std::string());
}

Scenario resumed_at(Scenario job, std::string_view key, std::int64_t point) {
  if (key == "resume_epoch") {
    job.resume_epoch = point;
  } else if (key == "resume_step") {
    job.resume_step = point;
  } else {
    own_loop(job)->resume_step = point;
    *own_loop(job)->steps -= point * loop_of(job).accumulation;
  }
  return job;
}

class Sweeper {
 public:
  Sweeper(const Scenario& job, const Run& fresh, Sweep& sweep) : job_(job), fresh_(fresh), sweep_(sweep) {}

  void try_each(const std::string& key, std::int64_t interval, std::int64_t last) {
    for (std::int64_t point = interval; point <= last && sweep_.cannot_tell.empty(); point += interval) {
      const Run resumed(resumed_at(job_, key, point));
      budget_ -= resumed.cost;
      if (resumed.result.unknown || budget_ < 0) {
        sweep_.cannot_tell =
            fmt::format("from {} {} on, {}", key, point,
                        budget_ < 0 ? "the sweep is past its budget; try fewer checkpoints with --every N"
                                    : describe(*resumed.result.unknown));
        return;
      }
      auto [effect, example] = compare_runs(fresh_, resumed, job_);
      add({effect, key, 0, {}, false, std::move(example)}, point, interval);
    }
  }

 private:
  void add(ResumeGroup first, std::int64_t point, std::int64_t interval) {
    std::vector<ResumeGroup>& groups = sweep_.groups;
    const auto found = std::ranges::find_if(groups, [&first](const ResumeGroup& group) {
      return group.effect == first.effect && group.key == first.key;
    });
    ResumeGroup& group = found != groups.end() ? *found : groups.emplace_back(std::move(first));
    ++group.count;
    if (!group.checkpoints.empty() && group.checkpoints.back().last + interval == point) {
      group.checkpoints.back().last = point;
    } else if (group.checkpoints.size() < longest_list) {
      group.checkpoints.push_back({point, point});
    } else {
      group.truncated = true;
    }
  }

  const Scenario& job_;
  const Run& fresh_;
  Sweep& sweep_;
  std::int64_t budget_ = sweep_budget;
};

}  // namespace

Verdict Sweep::verdict(bool strict) const {
  const ResumeEffect least_bad = strict ? ResumeEffect::skips_warmup : ResumeEffect::loses;
  if (!obstacle.empty() || (!groups.empty() && groups.front().effect <= least_bad)) return Verdict::failed;
  return cannot_tell.empty() ? Verdict::passed : Verdict::cannot_tell;
}

Sweep sweep(const Job& job, std::optional<std::int64_t> interval) {
  Scenario start = job.scenario;
  const Checkpoints checkpoints = host_of(start).training.resumes;
  if (checkpoints == Checkpoints::none) {
    throw BadInput(position_of(job.document, "host"),
                   fmt::format("the {} host has no checkpoints to resume from", host_name(start)));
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

  const Run fresh(start);
  Sweep found{interval.value_or(std::max<std::int64_t>(start.checkpoint_every, 1)),
              naming_steps(fresh.extent.captured, start)};
  if (fresh.result.unknown) {
    found.cannot_tell = describe_unknown(check({start, job.document}));
  } else if (fresh.result.failure || !fresh.extent.trained || !uses_recorder(start)) {
    found.obstacle =
        fresh.findings.empty() ? "the job captures no training step" : fresh.findings.front().message;
  }
  if (!found.cannot_tell.empty() || !found.obstacle.empty()) return found;

  Sweeper sweeper(start, fresh, found);
  const bool by_epoch =
      checkpoints == Checkpoints::by_epoch ||
      (checkpoints == Checkpoints::by_step_or_epoch && !interval && start.checkpoint_every == 0);
  if (checkpoints != Checkpoints::by_epoch) {
    sweeper.try_each(resume_step_key(start), found.interval, fresh.extent.trained->last - fresh.extent.base);
  }
  if (by_epoch) sweeper.try_each("resume_epoch", 1, fresh.extent.last_epoch);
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
  if (!sweep.obstacle.empty()) tree.set("error", Node::string(sweep.obstacle));
  if (!sweep.cannot_tell.empty())
    tree.set("cannot_tell", Node::map()).set("message", Node::string(sweep.cannot_tell));
  return tree;
}

}  // namespace profsim
