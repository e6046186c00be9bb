#include "recorder/stream_lanes.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace profsim::recorder {
namespace {

constexpr std::uint64_t longest_clip_ns = 1000;

// Readers hold times as floating-point microseconds, in which spans that touch can overlap.
constexpr std::uint64_t least_gap_ns = 2;

// Returns whether `next` can follow `last` in its lane, having clipped `last` if need be.
bool make_way(GpuWork& last, const GpuWork& next) {
  if (last.end_ns + least_gap_ns <= next.start_ns) return true;
  const std::uint64_t excess_ns = last.end_ns + least_gap_ns - next.start_ns;
  if (excess_ns > longest_clip_ns || excess_ns * 2 > last.end_ns - last.start_ns) return false;
  last.end_ns -= excess_ns;
  last.clipped_ns = static_cast<std::uint16_t>(excess_ns);
  return true;
}

}  // namespace

void assign_lanes(std::deque<GpuWork>& all_work) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<GpuWork*>> last_in_lanes;
  for (GpuWork& work : all_work) {
    std::vector<GpuWork*>& lanes = last_in_lanes[{work.device, work.stream}];
    std::size_t lane = 0;
    while (lane < lanes.size() && lane < UINT16_MAX && !make_way(*lanes[lane], work)) ++lane;
    lanes.resize(std::max(lanes.size(), lane + 1));
    lanes[lane] = &work;
    work.lane = static_cast<std::uint16_t>(lane);
  }
}

}  // namespace profsim::recorder
