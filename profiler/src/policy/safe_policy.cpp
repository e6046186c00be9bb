#include "policy/safe_policy.hpp"

#include "policy/safe_policy_calls.hpp"

namespace profsim {

template class BasicSafePolicy<Device, PolicyListener>;

}  // namespace profsim
