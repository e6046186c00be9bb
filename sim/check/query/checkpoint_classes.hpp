#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "query/sweep.hpp"

namespace profsim {

/// What a resumed run comes to. Along a class of checkpoints, each number moves one way only.
struct ResumeShape {
  std::optional<ResumeEffect> effect;  ///< none if the run cannot be followed
  /// These change where an edge of a window crosses a pass's, another window's or the job's.
  std::vector<std::int64_t> stages;
  std::vector<std::int64_t> amounts;  ///< of batches and steps
};

/// Finds the effect of each checkpoint, numbered from 0, from the runs of a few. Those that lie `stride`
/// apart are a class. Where two of a class have one effect and their shapes lie on one straight line with
/// their inner neighbours', so do all between them; else it halves the range. See docs/reference/periods.md.
class CheckpointClasses {
 public:
  enum class Stride : std::uint8_t {
    neighbours,  ///< so the stages must be equal
    period,      ///< of both the host's loop and the schedule
  };
  /// Returns nothing to end the search.
  using Run = std::function<std::optional<ResumeShape>(std::int64_t index, std::int64_t sorted_count)>;

  CheckpointClasses(std::int64_t count, std::int64_t stride, Stride kind, Run run);

  /// The first so many have an effect. The next one's run could not be followed, or the search was ended.
  [[nodiscard]] std::int64_t known_count() const { return known_count_; }
  [[nodiscard]] bool was_ended() const { return was_ended_; }
  [[nodiscard]] std::int64_t count_of(ResumeEffect effect) const;
  /// The first `most` runs of neighbouring checkpoints that have it.
  [[nodiscard]] std::vector<LoggedSteps> runs_of(ResumeEffect effect, std::size_t most) const;

 private:
  /// A class's members have one effect up to this row. Row `r` holds the checkpoints from `r * stride` on.
  struct Piece {
    std::int64_t end_row = 0;
    ResumeEffect effect = ResumeEffect::unchanged;
  };

  [[nodiscard]] std::int64_t row_count(std::int64_t class_index) const;
  bool sort_class();
  bool sort_after(std::int64_t first_row, std::int64_t last_row);
  bool is_straight(std::int64_t first_row, std::int64_t last_row);
  bool extend(std::int64_t last_row);
  const ResumeShape* shape_at(std::int64_t row);

  std::int64_t known_count_;
  std::int64_t stride_;
  Stride kind_;
  Run run_;
  std::vector<std::vector<Piece>> classes_;
  std::map<std::int64_t, ResumeShape> shapes_;  // of the class that is being sorted, by row
  std::int64_t sorted_count_ = 0;
  bool was_ended_ = false;
};

}  // namespace profsim
