#include "scenario/key.hpp"

#include "document/parse.hpp"
#include "scenario/values.hpp"

namespace profsim {
namespace {

class DocumentField final : public Field {
 public:
  explicit DocumentField(std::string schema) : schema_(std::move(schema)) {}

  void read(const Node& /*node*/, std::int64_t /*least*/, Scenario& /*job*/) const override {}
  [[nodiscard]] bool is_default(const Scenario& /*job*/) const override { return true; }
  [[nodiscard]] Node value(const Scenario& /*job*/) const override { return {}; }
  [[nodiscard]] std::string schema(std::int64_t /*least*/) const override { return schema_; }

 private:
  std::string schema_;
};

bool is_drawn(Odds odds, Drawing& drawing) {
  switch (odds) {
    case Odds::never: return false;
    case Odds::often: return drawing.feature();
    case Odds::seldom: return drawing.feature(2);
    case Odds::rarely: return drawing.feature(8);
    case Odds::always:
    case Odds::by_hand: break;
  }
  return true;
}

}  // namespace

std::string_view Key::section() const {
  const std::size_t dot = path.find('.');
  return std::string_view(path).substr(0, dot == std::string::npos ? 0 : dot);
}

std::string_view Key::name() const { return std::string_view(path).substr(path.find('.') + 1); }

Key Key::drawn(const Fuzz& fuzz) const {
  Key key = *this;
  key.options.fuzz = fuzz;
  return key;
}

void Key::read(const Node& root, Scenario& job) const {
  const Node* node = root.find_path(path);
  if (node != nullptr && (!node->is_null() || options.null_is_none)) field->read(*node, options.least, job);
}

void Key::write(const Scenario& job, Node& root) const {
  if (options.always_written || !field->is_default(job)) set_path(root, path, field->value(job));
}

Node Key::default_value(const Scenario& blank) const {
  return options.absent_means.empty() ? field->value(blank) : parse_yaml(options.absent_means, {});
}

Key document_key(std::string path, std::string_view help, std::string schema) {
  return {std::move(path), help, {}, std::make_shared<DocumentField>(std::move(schema))};
}

Keys operator+(Keys first, const Keys& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void draw_keys(const Keys& keys, Drawing& drawing) {
  for (const Key& key : keys) {
    const Fuzz& fuzz = key.options.fuzz;
    if (is_drawn(fuzz.odds, drawing))
      fuzz.draw != nullptr ? fuzz.draw(drawing) : key.field->draw(drawing, fuzz);
  }
}

}  // namespace profsim
