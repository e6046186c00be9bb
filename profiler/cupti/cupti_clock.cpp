#include "cupti_clock.hpp"

#include <cupti_activity.h>

#include <cstdlib>

#include "cupti_error.hpp"

namespace profsim::recorder {
namespace {

CUptiResult register_host_clock() {
  return cuptiActivityRegisterTimestampCallback([]() -> std::uint64_t { return host_time_ns(); });
}

std::uint64_t cupti_time_ns() {
  std::uint64_t time_ns = 0;
  return cuptiGetTimestamp(&time_ns) == CUPTI_SUCCESS ? time_ns : host_time_ns();
}

std::int64_t cupti_lead_ns() { return static_cast<std::int64_t>(cupti_time_ns() - host_time_ns()); }

}  // namespace

CuptiClock::CuptiClock() : accepted_(register_host_clock() == CUPTI_SUCCESS) {}

std::uint64_t CuptiClock::now_ns() noexcept { return accepted_ ? host_time_ns() : cupti_time_ns(); }

void CuptiClock::reclaim() {
  if (accepted_) check_cupti(register_host_clock(), "cuptiActivityRegisterTimestampCallback");
  lead_ns_ = cupti_lead_ns();
}

bool CuptiClock::was_replaced() const noexcept {
  // Clocks with different origins are years apart, and a thread that was held up is not.
  constexpr std::int64_t hour_ns = 3'600'000'000'000;
  return accepted_ && std::abs(cupti_lead_ns() - lead_ns_) > hour_ns;
}

}  // namespace profsim::recorder
