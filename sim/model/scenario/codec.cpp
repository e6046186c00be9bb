#include "scenario/codec.hpp"

#include <fmt/format.h>

#include "scenario/host_model.hpp"

namespace profsim {

std::string choice_schema(Words choices) { return "{enum: ['" + joined(choices, "', '") + "']}"; }

std::string Codec<std::int64_t>::schema(std::int64_t least) {
  return least == -limits::number ? "{type: integer}" : fmt::format("{{type: integer, minimum: {}}}", least);
}

Version Codec<Version>::read(const Node& node, std::int64_t /*least*/) {
  const std::optional<Version> version = node.is_scalar() ? Version::parse(trimmed(node.text)) : std::nullopt;
  if (!version) reject(node, "a version such as 2.5.1");
  return *version;
}

BatchId Codec<BatchId>::read(const Node& node, std::int64_t /*least*/) {
  const std::optional<Span> span = Span::parse(node.text);
  if (!span || span->count != 1)
    reject(node, "one batch of train, sanity, val, test or predict, such as val:3");
  return span->first();
}

std::string Codec<BatchId>::schema(std::int64_t /*least*/) {
  return "{type: string, title: batch, pattern: '^(train|sanity|val|test|predict):[0-9]+$'}";
}

BatchId Codec<BatchId>::draw(Drawing& drawing, const Fuzz& /*fuzz*/) {
  const bool any_phase = drawing.job.host->counts_each_phase && drawing.one_in(2);
  const Phase phase = any_phase ? drawing.pick(all_phases) : Phase::train;
  const LoopSpec* loop = own_loop(drawing.job);
  return {phase, drawing.mostly_low(0, loop != nullptr ? loop->steps.value_or(0) : 4 * drawing.size())};
}

Number Codec<Number>::draw(Drawing& drawing, const Fuzz& fuzz) {
  if (drawing.one_in(3)) return drawing.pick(std::array{0.25, 0.5, 1.0});
  return Codec<std::int64_t>::draw(drawing, fuzz);
}

std::int64_t Codec<Number>::weight(const Number& value) {
  const auto* count = std::get_if<std::int64_t>(&value);
  return count != nullptr ? std::abs(*count) : 2 * key_weight;
}

void Codec<Number>::list_numbers(Number& value, std::int64_t least, std::vector<NumberSlot>& slots) {
  if (auto* count = std::get_if<std::int64_t>(&value)) slots.push_back({count, least});
}

Loaders Codec<Loaders>::read(const Node& node, std::int64_t /*least*/) {
  if (node.is_scalar() && folded(node.text) == "unknown") return {Loaders::Kind::unknown};
  if (node.is_map()) reject(node, "a number of batches, or a list of them");
  if (node.items.size() > limits::loader_count) {
    reject(node, fmt::format("a list within the limit of {} loaders", limits::loader_count));
  }
  return {Loaders::Kind::known, Codec<std::vector<std::int64_t>>::read(node, 0)};
}

Node Codec<Loaders>::write(const Loaders& value) {
  if (value.kind == Loaders::Kind::not_given) return {};
  if (value.kind == Loaders::Kind::unknown) return Node::string("unknown");
  const auto& counts = value.batch_counts;
  return counts.size() == 1 ? Node::number(counts.front()) : list_of(counts, Node::number);
}

std::string Codec<Loaders>::schema(std::int64_t /*least*/) {
  return fmt::format("{{anyOf: [{0}, {{type: array, items: {0}}}, {{enum: [unknown]}}]}}",
                     Codec<std::int64_t>::schema(0));
}

std::int64_t Codec<Loaders>::weight(const Loaders& value) {
  std::int64_t total = -key_weight;  // the first loader is the key itself
  for (const std::int64_t count : value.batch_counts) total += key_weight + count;
  return total;
}

std::vector<Loaders> Codec<Loaders>::simpler(const Loaders& value) {
  std::vector<Loaders> fewer;
  for (auto& counts : shorter_lists(value.batch_counts, 1)) fewer.push_back({value.kind, std::move(counts)});
  return fewer;
}

void Codec<Loaders>::list_numbers(Loaders& value, std::int64_t least, std::vector<NumberSlot>& slots) {
  for (std::int64_t& count : value.batch_counts) slots.push_back({&count, least});
}

}  // namespace profsim
