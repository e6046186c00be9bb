#pragma once

#include "hosts/hook_order.hpp"
#include "hosts/lightning/plan.hpp"

namespace profsim::hosts::lightning {

/// For the first of the scenario's Trainer calls, with automatic optimization.
Planned<HookOrder> hook_order(const Scenario& scenario);

}  // namespace profsim::hosts::lightning
