#include "report/page_timeline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"

namespace profsim {
namespace {

/// For a timeline that was cut: even stretches, each with the busiest action that any of its batches ran
/// under.
std::vector<TimelineEntry> coarse_entries(Phase phase, const Overview& overview) {
  constexpr std::int64_t stretch_count = 128;
  constexpr std::array busiest_first{Action::record_and_save, Action::record, Action::device_stopped,
                                     Action::warmup, Action::none};
  const std::int64_t length = (overview.batch_count() + stretch_count - 1) / stretch_count;
  std::vector<TimelineEntry> entries;
  for (std::int64_t first = 0; first < overview.batch_count(); first += length) {
    const Span span{phase, first, std::min(length, overview.batch_count() - first)};
    entries.push_back({span, *std::ranges::find_if(busiest_first, [&](Action action) {
                         return overview.ran_under(action, first, span.last().index);
                       })});
  }
  return entries;
}

std::string phase_bar(Phase phase, const Result& result) {
  const std::int64_t count = result.overview[phase].batch_count();
  std::string spans;
  for (const TimelineEntry& entry :
       result.timeline_truncated ? coarse_entries(phase, result.overview[phase]) : result.timeline) {
    if (entry.batches.phase != phase) continue;
    spans += fmt::format(
        R"(<span class="{0}" style="flex-grow:{1:.4f}" title="{2} {0}"></span>)", name(entry.action),
        1000.0 * static_cast<double>(entry.batches.count) / static_cast<double>(count), entry.batches.text());
  }
  return fmt::format(
      R"(<div class="phase" id="phase-{0}"><b>{0}</b><div class="bar" role="img" aria-label="{1}">{2}</div>)"
      R"(<div class="axis"><span>0</span><span>{1}</span><span>{3}</span></div></div>)"
      "\n",
      name(phase), counted(count, "batch", "batches"), spans, grouped(count - 1));
}

}  // namespace

std::string page_timeline(const Result& result) {
  std::string bars;
  std::string legend =
      R"(<span class="NONE"></span>none<span class="WARMUP"></span>warm-up<span class="RECORD"></span>record)"
      R"(<span class="RECORD_AND_SAVE"></span>record and save)";
  for (const Phase phase : {Phase::sanity, Phase::train, Phase::val, Phase::test, Phase::predict}) {
    if (result.overview[phase].batch_count() > 0) bars += phase_bar(phase, result);
  }
  if (bars.empty()) return bars;
  if (bars.find(name(Action::device_stopped)) != std::string::npos)
    legend += R"(<span class="DEVICE_STOPPED"></span>device stopped)";
  return fmt::format(
      "<section id=\"timeline\"><h2>Timeline</h2>\n<p class=\"legend faint\">{}</p>\n{}{}</section>\n",
      legend, bars,
      result.timeline_truncated ? "<p class=\"faint\">Each stretch shows the busiest action in it.</p>" : "");
}

}  // namespace profsim
