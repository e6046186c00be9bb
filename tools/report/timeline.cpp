#include "report/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "document/spelling.hpp"

namespace profsim {
namespace {

constexpr std::int64_t marks_per_row = 60;
constexpr std::int64_t most_exact_rows = 4;

struct Mark {
  Action action;
  char letter;
  Ink ink;
};

// A mark that stands for several batches shows the first of these that any of them ran under.
constexpr std::array marks{Mark{Action::record_and_save, 'S', Ink::green},
                           Mark{Action::record, 'R', Ink::green}, Mark{Action::device_stopped, 'x', Ink::red},
                           Mark{Action::warmup, 'w', Ink::yellow}, Mark{Action::none, '.', Ink::faint}};

std::string draw_marks(const Overview& overview, std::int64_t first, std::int64_t end,
                       std::int64_t batches_per_mark, const Palette& palette) {
  std::string row;
  std::string run;
  const Mark* run_mark = nullptr;
  for (; first < end; first += batches_per_mark) {
    const std::int64_t last = std::min(first + batches_per_mark, end) - 1;
    const Mark* mark = std::ranges::find_if(
        marks, [&](const Mark& each) { return overview.ran_under(each.action, first, last); });
    if (mark != run_mark && run_mark != nullptr) row += palette.paint(run_mark->ink, std::exchange(run, ""));
    run_mark = mark;
    run += mark->letter;
  }
  return row + palette.paint(run_mark->ink, run);
}

std::string draw_phase(Phase phase, const Overview& overview, const Palette& palette) {
  const std::int64_t count = overview.batch_count();
  if (count > marks_per_row * most_exact_rows) {
    // Whole cells, so that no mark shows what its neighbour's batches did.
    const auto cell = static_cast<std::int64_t>(
        std::bit_ceil(static_cast<std::uint64_t>((count - 1) / Overview::most_cells + 1)));
    const std::int64_t batches_per_mark = ((count - 1) / marks_per_row / cell + 1) * cell;
    return fmt::format("  {:<8}{:>7}  {}\n{:19}{}, {} to a mark\n", name(phase), "all",
                       draw_marks(overview, 0, count, batches_per_mark, palette), "",
                       counted(count, "batch", "batches"), grouped(batches_per_mark));
  }
  std::string rows;
  for (std::int64_t first = 0; first < count; first += marks_per_row) {
    const std::int64_t end = std::min(first + marks_per_row, count);
    rows += fmt::format("  {:<8}{:>7}  {}\n", first == 0 ? name(phase) : "",
                        end - first == 1 ? std::to_string(first) : fmt::format("{}-{}", first, end - 1),
                        draw_marks(overview, first, end, 1, palette));
  }
  return rows;
}

}  // namespace

std::string draw_timeline(const Result& result, const Palette& palette) {
  std::string rows;
  bool device_stopped = false;
  for (const Phase phase : {Phase::sanity, Phase::train, Phase::val, Phase::test, Phase::predict}) {
    const Overview& overview = result.overview[phase];
    if (overview.batch_count() == 0) continue;
    rows += draw_phase(phase, overview, palette);
    if (result.endless && result.endless->batches[phase])
      rows += fmt::format("{:19}and so on, without end\n", "");
    device_stopped |= overview.ran_under(Action::device_stopped, 0, overview.batch_count() - 1);
  }
  if (rows.empty()) return rows;
  return fmt::format("{}  (. none  w warm-up  R record  S record and save{})\n{}",
                     palette.paint(Ink::bold, "Timeline"), device_stopped ? "  x device stopped" : "", rows);
}

}  // namespace profsim
