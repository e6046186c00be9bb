#include "query/checkpoint_classes.hpp"

#include <algorithm>
#include <utility>

namespace profsim {
namespace {

using Numbers = std::vector<std::int64_t>;

/// How much each number grows in one of `distance` equal parts of the way. Nothing if one has no such part.
std::optional<Numbers> slope_between(const ResumeShape& first, const ResumeShape& last,
                                     std::int64_t distance) {
  if (!first.effect || first.effect != last.effect) return std::nullopt;
  Numbers slope;
  for (const auto part : {&ResumeShape::stages, &ResumeShape::amounts}) {
    if ((first.*part).size() != (last.*part).size()) return std::nullopt;
    for (std::size_t index = 0; index < (first.*part).size(); ++index) {
      const std::int64_t growth = (last.*part)[index] - (first.*part)[index];
      if (growth % distance != 0) return std::nullopt;
      slope.push_back(growth / distance);
    }
  }
  return slope;
}

}  // namespace

CheckpointClasses::CheckpointClasses(std::int64_t count, std::int64_t stride, Stride kind, Run run)
    : known_count_(count), stride_(std::min(stride, count)), kind_(kind), run_(std::move(run)) {
  while (std::ssize(classes_) < std::min(stride_, known_count_)) {
    const std::int64_t class_index = std::ssize(classes_);
    if (sort_class()) continue;
    const std::vector<Piece>& pieces = classes_.back();
    known_count_ = (pieces.empty() ? 0 : pieces.back().end_row) * stride_ + class_index;
    if (was_ended_ && class_index + 1 < stride_) known_count_ = std::min(known_count_, class_index + 1);
    if (was_ended_) return;
  }
}

std::int64_t CheckpointClasses::row_count(std::int64_t class_index) const {
  return (known_count_ - class_index + stride_ - 1) / stride_;
}

/// Like those that it calls, it returns false at the first checkpoint that it cannot sort.
bool CheckpointClasses::sort_class() {
  const std::int64_t last_row = row_count(std::ssize(classes_)) - 1;
  classes_.emplace_back();
  shapes_.clear();
  return extend(0) && sort_after(0, last_row);
}

bool CheckpointClasses::sort_after(std::int64_t first_row, std::int64_t last_row) {
  if (first_row == last_row) return true;
  if (last_row == first_row + 1 || is_straight(first_row, last_row)) return extend(last_row);
  const std::int64_t middle = first_row + (last_row - first_row) / 2;
  return !was_ended_ && sort_after(first_row, middle) && sort_after(middle, last_row);
}

bool CheckpointClasses::is_straight(std::int64_t first_row, std::int64_t last_row) {
  const auto slope = [this](std::int64_t from, std::int64_t to) {
    const ResumeShape* first = shape_at(from);
    const ResumeShape* last = shape_at(to);
    if (first == nullptr || last == nullptr || (kind_ == Stride::neighbours && first->stages != last->stages))
      return std::optional<Numbers>();
    return slope_between(*first, *last, to - from);
  };
  const std::optional<Numbers> whole = slope(first_row, last_row);
  if (!whole) return false;
  return std::ranges::count(*whole, 0) == std::ssize(*whole) ||
         (slope(first_row, first_row + 1) == whole && slope(last_row - 1, last_row) == whole);
}

/// Gives each row that is not yet sorted, up to this one, its effect.
bool CheckpointClasses::extend(std::int64_t last_row) {
  const ResumeShape* shape = shape_at(last_row);
  if (shape == nullptr || !shape->effect) return false;
  std::vector<Piece>& pieces = classes_.back();
  sorted_count_ += last_row + 1 - (pieces.empty() ? 0 : pieces.back().end_row);
  if (pieces.empty() || pieces.back().effect != shape->effect) pieces.push_back({0, *shape->effect});
  pieces.back().end_row = last_row + 1;
  shapes_.erase(shapes_.begin(), shapes_.find(last_row));
  return true;
}

const ResumeShape* CheckpointClasses::shape_at(std::int64_t row) {
  if (const auto found = shapes_.find(row); found != shapes_.end()) return &found->second;
  if (was_ended_) return nullptr;
  std::optional<ResumeShape> shape = run_(row * stride_ + std::ssize(classes_) - 1, sorted_count_);
  was_ended_ = !shape;
  return shape ? &shapes_.emplace(row, std::move(*shape)).first->second : nullptr;
}

std::int64_t CheckpointClasses::count_of(ResumeEffect effect) const {
  std::int64_t count = 0;
  for (std::size_t index = 0; index < classes_.size(); ++index) {
    std::int64_t row = 0;
    for (const Piece& piece : classes_[index]) {
      const std::int64_t end_row = std::min(piece.end_row, row_count(static_cast<std::int64_t>(index)));
      count += piece.effect == effect ? end_row - row : 0;
      row = end_row;
    }
  }
  return count;
}

std::vector<LoggedSteps> CheckpointClasses::runs_of(ResumeEffect effect, std::size_t most) const {
  std::vector<LoggedSteps> runs;
  const auto add = [&runs](std::int64_t first, std::int64_t last) {
    if (runs.empty() || runs.back().last + 1 != first) runs.push_back({first});
    runs.back().last = last;
  };
  // A band is the rows in which no class changes its effect. One run more than is asked for ends the last.
  for (std::int64_t row = 0; row * stride_ < known_count_ && runs.size() <= most;) {
    const std::int64_t width = std::min(stride_, known_count_ - row * stride_);
    std::int64_t end_row = std::max(row + 1, known_count_ / stride_);
    Numbers members;
    for (std::int64_t index = 0; index < width; ++index) {
      const Piece& piece =
          *std::ranges::upper_bound(classes_[static_cast<std::size_t>(index)], row, {}, &Piece::end_row);
      end_row = std::min(end_row, piece.end_row);
      if (piece.effect == effect) members.push_back(index);
    }
    if (std::ssize(members) == stride_) add(row * stride_, end_row * stride_ - 1);
    for (; row < end_row && !members.empty() && std::ssize(members) < stride_ && runs.size() <= most; ++row) {
      for (const std::int64_t index : members) add(row * stride_ + index, row * stride_ + index);
    }
    row = end_row;
  }
  runs.resize(std::min(runs.size(), most));
  return runs;
}

}  // namespace profsim
