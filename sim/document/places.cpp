#include "document/places.hpp"

#include <limits>

#include "document/numbers.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

void place_items(Node& node, const std::string& prefix, const Places& places,
                 const std::function<bool(const Node&)>& stays) {
  for (std::size_t index = 0; index < node.items.size(); ++index) {
    Node& item = node.items[index];
    if (stays && stays(item)) continue;
    const std::string path = prefix + (node.is_map() ? item.key : std::to_string(index));
    const auto place = places.find(path);
    item.position = item.key_position = place == places.end() ? Position{} : place->second;
    place_items(item, path + ".", places, stays);
  }
}

/// Takes ":N" from the end of the text.
std::optional<int> take_last_number(std::string_view& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto number = parse_digits(text.substr(colon + 1));
  text = text.substr(0, colon);
  if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*number);
}

Position as_place(const Node& node) {
  std::string_view text = node.text;
  const std::optional<int> column = take_last_number(text);
  const std::optional<int> line = take_last_number(text);
  if (!column || !line || text.empty()) reject(node, "a file, a line and a column, such as train.py:12:5");
  return {Position::in(std::string(text)).source, *line, *column};
}

}  // namespace

void place_values(Node& root, const Places& places, const std::function<bool(const Node&)>& stays) {
  place_items(root, "", places, stays);
}

Places read_places(const Node& origins) {
  if (!origins.is_map()) reject(origins, "a map from keys to places, such as {profiler: train.py:12:5}");
  Places places;
  for (const Node& item : origins.items) places[item.key] = as_place(item);
  return places;
}

}  // namespace profsim
