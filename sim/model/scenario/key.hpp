#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "document/limits.hpp"
#include "document/node.hpp"
#include "scenario/drawing.hpp"

// A scenario key is one row. Reading, writing, `--show-config`, fuzzing, shrinking, weighing, the docs'
// tables and the JSON Schema all come from it. scenario/typed_key.hpp makes the row of a struct's member.
namespace profsim {

/// In how many of the fuzzer's jobs a key is set. The shrinker changes only keys that are drawn.
enum class Odds : std::uint8_t {
  never,
  always,  ///< and the shrinker never drops it
  often,
  seldom,
  rarely,
  by_hand  ///< as `Fuzz::draw` decides
};

struct Fuzz {
  Odds odds = Odds::never;
  // A number is drawn from `least` to `most` plus `per_size` times the job's size, and shrinks to `least`.
  std::int64_t least = 1;
  std::int64_t most = least;
  std::int64_t per_size = 0;
  void (*draw)(Drawing& drawing) = nullptr;  ///< in place of the range, where other keys bear on the value
  std::int64_t extra_weight = 0;             ///< for a key that makes a counterexample harder to try
  void (*replace)(Scenario& job) = nullptr;  ///< puts other keys in this one's place, for the shrinker to try
};

/// The weight of one more key, and the extra weight of what only the simulator can stage.
inline constexpr std::int64_t key_weight = 3;
inline constexpr std::int64_t staged_weight = 40;

struct KeyOptions {
  std::int64_t least = -limits::number;  ///< below which a number is bad input
  /// What leaving it out comes to, as YAML, where its member is then empty. `unknown` is a missing fact.
  std::string_view absent_means;
  bool null_is_none = false;  ///< rather than the default
  bool always_written = false;
  bool reset_by_name = false;  ///< a fix names the default, since null would be unclear
  Fuzz fuzz;
};

/// A number that the shrinker may lower.
struct NumberSlot {
  std::int64_t* number;
  std::int64_t least;
};

/// Where a key's value is kept, and what its type allows. The fuzzer's parts do nothing for a type that it
/// never draws.
class Field {
 public:
  using Offer = std::function<void(const std::function<void(Scenario&)>& change)>;

  virtual ~Field() = default;

  /// Throws BadInput.
  virtual void read(const Node& node, std::int64_t least, Scenario& job) const = 0;
  [[nodiscard]] virtual bool is_default(const Scenario& job) const = 0;
  [[nodiscard]] virtual Node value(const Scenario& job) const = 0;
  /// JSON Schema, in YAML's flow style.
  [[nodiscard]] virtual std::string schema(std::int64_t least) const = 0;

  virtual void draw(Drawing& /*drawing*/, const Fuzz& /*fuzz*/) const {}
  virtual void reset(Scenario& /*job*/) const {}
  [[nodiscard]] virtual std::int64_t weight(const Scenario& /*job*/) const { return 0; }
  /// Offers simpler values, but for the default and lower numbers.
  virtual void simplify(const Scenario& /*job*/, const Offer& /*offer*/) const {}
  virtual void list_numbers(Scenario& /*job*/, std::int64_t /*least*/,
                            std::vector<NumberSlot>& /*slots*/) const {}
};

struct Key {
  std::string path;  ///< such as "loop.steps"; a section and a name at most
  std::string_view help;
  KeyOptions options;
  std::shared_ptr<const Field> field;

  /// Empty for a key at the top.
  [[nodiscard]] std::string_view section() const;
  [[nodiscard]] std::string_view name() const;
  /// The same key, as one host draws it.
  [[nodiscard]] Key drawn(const Fuzz& fuzz) const;

  /// Takes its value from the document, if that has one. Throws BadInput.
  void read(const Node& root, Scenario& job) const;
  /// Adds its value to the document, unless that is the default.
  void write(const Scenario& job, Node& root) const;
  /// What a job that leaves it out has. `blank` is such a job.
  [[nodiscard]] Node default_value(const Scenario& blank) const;
};

using Keys = std::vector<Key>;

/// A key whose value is no part of a Scenario. Whatever uses it reads it from the document.
Key document_key(std::string path, std::string_view help, std::string schema);

Keys operator+(Keys first, const Keys& second);

/// Sets each key, or leaves it out, by its odds.
void draw_keys(const Keys& keys, Drawing& drawing);

}  // namespace profsim
