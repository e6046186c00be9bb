#include "scenario/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/numbers.hpp"
#include "document/spelling.hpp"
#include "schedule/per_phase.hpp"

namespace profsim {
namespace {

std::optional<std::int64_t> parse_batch_index(std::string_view text) {
  constexpr std::int64_t largest = std::int64_t{1} << 62;
  const std::optional<std::int64_t> index = parse_digits(trimmed(text));
  return index <= largest ? index : std::nullopt;
}

}  // namespace

std::string BatchId::text() const { return fmt::format("{}:{}", name(phase), index); }

std::string Span::text() const {
  return count == 1 ? first().text() : fmt::format("{}-{}", first().text(), last().index);
}

std::optional<Span> Span::parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto* phase =
      std::ranges::find(all_phases, folded(text.substr(0, colon)), [](Phase each) { return name(each); });
  text.remove_prefix(colon + 1);
  const std::size_t dash = text.find('-');
  const auto first = parse_batch_index(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : parse_batch_index(text.substr(dash + 1));
  if (phase == all_phases.end() || !first || !last || *last < *first) return std::nullopt;
  return Span{*phase, *first, *last - *first + 1};
}

}  // namespace profsim
