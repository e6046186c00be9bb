#pragma once

#include "hosts/registry.hpp"
#include "search/fuzz/cases.hpp"

namespace profsim {

/// Jobs of every host, with any schedule, options, calls and faults. Each case first settles which features
/// are on, so that most hold only a few, and then draws their numbers.
class AnyJob final : public Cases {
 public:
  explicit AnyJob(PolicyKind policy);

  void draw(Generator generator, Scenario& scenario) const override;
  [[nodiscard]] Scenario shrink(Generator generator, const Test& still_fails) const override;
  [[nodiscard]] PolicyKind policy() const override { return policy_; }
  [[nodiscard]] std::int64_t usual_case_count() const override { return 1'000'000; }

 private:
  PolicyKind policy_;
  std::vector<const RegisteredHost*> hosts_;  // each as often as its share
};

}  // namespace profsim
