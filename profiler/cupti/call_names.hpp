#pragma once

#include <cstdint>
#include <string_view>

#include "recorder/recording.hpp"

namespace profsim::recorder {

struct CallName {
  std::string_view name;  ///< without CUPTI's suffixes, such as `_v7000`
  ApiCall::Role role = ApiCall::Role::other;
  bool noise = false;  ///< too frequent and too dull to keep
};

CallName call_name(bool driver, std::uint32_t callback_id);

}  // namespace profsim::recorder
