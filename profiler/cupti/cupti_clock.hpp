#pragma once

#include <cstdint>

#include "recorder/collector.hpp"

namespace profsim::recorder {

/// Has CUPTI stamp its records with the host's clock. Its own does not count from 1970 on WSL, and PyTorch's
/// profiler leaves it counting processor cycles. Where CUPTI refuses, the host reads CUPTI's clock instead.
class CuptiClock final : public Clock {
 public:
  CuptiClock();

  std::uint64_t now_ns() noexcept override;

  /// Takes the clock back from any other client. Call it before a kind is enabled. Throws std::runtime_error.
  void reclaim();
  /// Whether another client has given CUPTI its own clock since `reclaim`.
  [[nodiscard]] bool was_replaced() const noexcept;

 private:
  const bool accepted_;
  std::int64_t lead_ns_ = 0;
};

}  // namespace profsim::recorder
