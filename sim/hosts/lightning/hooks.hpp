#pragma once

#include "hosts/hook_order.hpp"
#include "hosts/lightning_plan.hpp"

namespace profsim {

/// For the first of the scenario's Trainer calls, with automatic optimization.
Planned<HookOrder> lightning_hook_order(const Scenario& scenario);

}  // namespace profsim
