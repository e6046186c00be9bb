#pragma once

#include <algorithm>

namespace profsim::recorder {

/// Records mostly arrive in order.
template <class Records, class Key>
void sort_by(Records& records, Key key) {
  const auto before = [&](const auto& left, const auto& right) { return key(left) < key(right); };
  if (!std::is_sorted(records.begin(), records.end(), before))
    std::sort(records.begin(), records.end(), before);
}

}  // namespace profsim::recorder
