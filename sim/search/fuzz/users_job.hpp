#pragma once

#include "search/fuzz/cases.hpp"
#include "search/fuzz/ranges.hpp"
#include "search/fuzz/shrink.hpp"
#include "world/events.hpp"

namespace profsim {

/// One user's job. What its document marks as ranges varies, or failing that where the run stops, fails or
/// resumes.
class UsersJob final : public Cases {
 public:
  /// Throws BadInput if the document is no scenario at either end of a range.
  explicit UsersJob(RangedJob job);

  void draw(Generator generator, Scenario& scenario) const override { scenario = build(roll(generator)); }
  [[nodiscard]] Scenario shrink(Generator generator, const Test& still_fails) const override;
  [[nodiscard]] PolicyKind policy() const override { return job_.profiler.policy; }
  [[nodiscard]] std::int64_t usual_case_count() const override { return usual_case_count_; }

  /// What varies, each as "key=least..most".
  [[nodiscard]] std::vector<std::string> variations() const;
  /// Why the job, with each range at its upper end, cannot be followed to its end.
  [[nodiscard]] const std::optional<Unknown>& unknown() const { return unknown_; }

 private:
  /// Where the run is interrupted. Its number is 0 for nowhere, and otherwise the place, counted from 1.
  struct Interruption {
    enum class Kind : std::uint8_t { stop, raise, resume };

    Kind kind = Kind::stop;
    Phase phase = Phase::train;
    std::int64_t place_count = 0;
  };

  void plan_interruptions(const PerPhase<std::int64_t>& batch_counts, std::int64_t epoch_count);
  [[nodiscard]] Numbers roll(Generator& generator) const;
  [[nodiscard]] Scenario build(const Numbers& numbers) const;

  Node document_;
  Scenario job_;
  std::vector<ValueRange> ranges_;
  std::vector<Interruption> interruptions_;
  Numbers least_;
  std::optional<Unknown> unknown_;
  std::int64_t usual_case_count_ = 0;
};

}  // namespace profsim
