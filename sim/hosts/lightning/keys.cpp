#include <fmt/format.h>

#include <utility>

#include "hosts/lightning/lightning.hpp"
#include "scenario/shared_keys.hpp"
#include "scenario/typed_key.hpp"

namespace profsim::hosts::lightning {
namespace {

struct CountOrNoneCodec : Codec<std::optional<std::int64_t>> {
  static std::optional<std::int64_t> read(const Node& node, std::int64_t /*least*/) {
    return node.is_null() || folded(node.text) == "none" ? std::nullopt : std::optional(as_integer(node));
  }
  static std::string schema(std::int64_t /*least*/) { return "{anyOf: [{type: integer}, {enum: [None]}]}"; }
  static std::optional<std::int64_t> draw(Drawing& drawing, const Fuzz& /*fuzz*/) {
    return drawing.one_in(3) ? std::nullopt : std::optional<std::int64_t>(2);
  }
};

/// One more epoch is as much to follow as one more key.
struct EpochsCodec : Codec<std::optional<std::int64_t>> {
  static std::int64_t weight(const std::optional<std::int64_t>& epochs) {
    return key_weight * std::abs(epochs.value_or(staged_weight));
  }
};

struct CountOrFlagCodec : Codec<std::int64_t> {
  static std::int64_t read(const Node& node, std::int64_t /*least*/) { return as_integer_or_flag(node); }
  static std::string schema(std::int64_t /*least*/) { return "{type: [integer, boolean]}"; }
};

template <Phase Which>
Key limit_key() {
  return element_key<&Spec::limit_batches, Which>(
      fmt::format("trainer.limit_{}_batches", name(Which)),
      "A count of batches, or as `1.0` or less a share of them.",
      {.absent_means = "1.0", .fuzz = {.odds = Odds::seldom, .least = 0, .per_size = 1}});
}

/// A shorter loader may do what a limit on the steps did.
void shorten_loader(Scenario& job) {
  std::int64_t& max_steps = spec_of(job).max_steps;
  if (max_steps > 0) job.data[Phase::train] = Loaders::of(std::exchange(max_steps, -1));
}

void draw_epochs(Drawing& drawing) { spec_of(drawing.job).max_epochs = drawing.mostly_low(1, 3); }

void draw_training_data(Drawing& drawing) {
  drawing.job.data[Phase::train] = Loaders::of(drawing.number(1, drawing.feature(16) ? 40 : 4));
}

template <Phase Which, TrainerCall Needs>
void draw_loaders(Drawing& drawing) {
  if (!spec_of(drawing.job).makes(Needs) && (Which != Phase::val || drawing.one_in(3))) return;
  Loaders& loaders = drawing.job.data[Which];
  loaders.kind = Loaders::Kind::known;
  loaders.batch_counts.resize(drawing.feature(2) ? 2 : 1);
  for (std::int64_t& count : loaders.batch_counts) count = drawing.number(1, 2);
}

void draw_resume_epoch(Drawing& drawing) {
  drawing.job.resume_epoch = drawing.between(1, *spec_of(drawing.job).max_epochs);
}

void draw_resume_step(Drawing& drawing) {
  if (!drawing.job.resume_epoch) drawing.job.resume_step = drawing.number(1, 2);
}

Keys trainer_rows() {
  return {
      key<&Spec::max_epochs, EpochsCodec>(
          "trainer.max_epochs", "-1 is no limit. With neither this nor `max_steps`, 1000.",
          {.absent_means = "null", .fuzz = {.odds = Odds::always, .draw = draw_epochs}}),
      key<&Spec::max_steps>("trainer.max_steps", "In optimizer steps; -1 is no limit.",
                            {.fuzz = {.odds = Odds::often, .per_size = 4, .replace = shorten_loader}}),
      key<&Spec::min_epochs>("trainer.min_epochs", "An early stop waits for this many epochs.",
                             {.absent_means = "null", .fuzz = {.odds = Odds::rarely, .most = 3}}),
      key<&Spec::min_steps>(
          "trainer.min_steps",
          "An early stop waits for this many optimizer steps, and by default for one epoch.",
          {.absent_means = "null", .fuzz = {.odds = Odds::rarely, .per_size = 4}}),
      key<&Spec::num_sanity_val_steps>("trainer.num_sanity_val_steps",
                                       "The validation batches before training; -1 is all.",
                                       {.fuzz = {.odds = Odds::often, .least = -1, .most = 3}}),
      limit_key<Phase::train>(),
      limit_key<Phase::val>(),
      limit_key<Phase::test>(),
      limit_key<Phase::predict>(),
      key<&Spec::val_check_interval>(
          "trainer.val_check_interval",
          "The training batches between validations, or as `1.0` or less a share of an epoch.",
          {.absent_means = "1.0", .fuzz = {.odds = Odds::often, .per_size = 1}}),
      key<&Spec::check_val_every_n_epoch, CountOrNoneCodec>(
          "trainer.check_val_every_n_epoch", "The epochs between validations. `null` is None.",
          {.null_is_none = true, .reset_by_name = true, .fuzz = {.odds = Odds::seldom}}),
      key<&Spec::accumulate_grad_batches>("trainer.accumulate_grad_batches",
                                          "The batches in an optimizer step.",
                                          {.fuzz = {.odds = Odds::seldom, .most = 4}}),
      key<&Spec::accumulation_by_epoch>(
          "trainer.accumulation_by_epoch",
          "What a `GradientAccumulationScheduler` sets in each epoch from 0. The last number holds from then "
          "on. An `accumulate_grad_batches` other than 1 takes its place.",
          {.least = 1}),
      key<&Spec::fast_dev_run, CountOrFlagCodec>(
          "trainer.fast_dev_run", "Runs only this many batches of each phase.",
          {.fuzz = {.odds = Odds::rarely, .per_size = 1, .extra_weight = key_weight}}),
  };
}

Keys other_rows() {
  return {
      key<&ProfilerSpec::kind>("profiler.kind",
                               "Which of Lightning's profilers. Only `pytorch` records traces."),
      key<&Spec::calls>("calls", "The Trainer's calls, in order.",
                        {.fuzz = {.odds = Odds::often, .most = 3}}),
      shared_keys::data(Phase::train).drawn({.odds = Odds::always, .draw = draw_training_data}),
      shared_keys::data(Phase::val)
          .drawn({.odds = Odds::by_hand, .draw = draw_loaders<Phase::val, TrainerCall::validate>}),
      shared_keys::data(Phase::test)
          .drawn({.odds = Odds::by_hand, .draw = draw_loaders<Phase::test, TrainerCall::test>}),
      shared_keys::data(Phase::predict)
          .drawn({.odds = Odds::by_hand, .draw = draw_loaders<Phase::predict, TrainerCall::predict>}),
      shared_keys::train_unsized().drawn({.odds = Odds::seldom}),
      shared_keys::resume_epoch().drawn({.odds = Odds::often, .draw = draw_resume_epoch}),
      shared_keys::resume_step().drawn(
          {.odds = Odds::seldom, .draw = draw_resume_step, .extra_weight = staged_weight}),
      key<&Spec::callbacks>("callbacks",
                            "`swa` is stochastic weight averaging, which deep-copies the module."),
      shared_keys::stop_at(),
  };
}

}  // namespace

HostKeyTable keys() {
  return {.own_code = std::monostate(),
          .values = HostKeys::of<Spec>(),
          .rows = trainer_rows() + other_rows(),
          .schedule = std::nullopt};
}

}  // namespace profsim::hosts::lightning
