#include "search/properties/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "world/profilers/profiler_type.hpp"

namespace profsim {

bool RowCoverage::is_complete(PolicyKind policy) const {
  return std::ranges::all_of(rows(policy), &Row::reached);
}

std::vector<RowCoverage::Row> RowCoverage::rows(PolicyKind policy) const {
  std::vector<Row> rows;
  const auto add_table = [&rows]<class Table>(const Table& table, std::uint32_t bits) {
    table.for_each_row([&](auto source, auto event, const auto& /*row*/) {
      rows.push_back(
          {fmt::format("{} -> {}", name(source), name(event)), (bits & bit<Table>(source, event)) != 0});
    });
  };
  add_table(profiler_type(policy).actions(tables()), action_bits_);
  add_table(tables().recorder, recorder_bits_);
  return rows;
}

}  // namespace profsim
