#pragma once

#include <functional>

#include "scenario/generator.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// Where a fuzzer's scenarios come from. Several threads use one at once.
class Cases {
 public:
  using Test = std::function<bool(const Scenario&)>;

  virtual ~Cases() = default;

  /// Overwrites the scenario.
  virtual void draw(Generator generator, Scenario& scenario) const = 0;
  /// A case that passes `still_fails`, is no larger than the one that this generator draws, and cannot be
  /// made smaller by any one change.
  [[nodiscard]] virtual Scenario shrink(Generator generator, const Test& still_fails) const = 0;

  [[nodiscard]] virtual PolicyKind policy() const = 0;
  /// About a second's worth.
  [[nodiscard]] virtual std::int64_t usual_case_count() const = 0;
};

}  // namespace profsim
