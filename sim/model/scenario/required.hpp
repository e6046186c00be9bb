#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace profsim {

/// A member that an initializer cannot leave out. In all else it stands for its value.
template <class Value>
class Required {
 public:
  Required() = delete;
  template <std::convertible_to<Value> From>
  constexpr Required(From from) : value_(from) {}

  constexpr operator Value() const { return value_; }

 private:
  Value value_;
};

template <class Value>
requires std::is_class_v<Value>
class Required<Value> : public Value {
 public:
  Required() = delete;
  template <std::convertible_to<Value> From>
  constexpr Required(From from) : Value(std::move(from)) {}
};

template <class Answer, class... Question>
using Function = Answer (*)(Question...);

/// Converts to any kind of function that always returns `Answer(Value...)`.
template <auto... Value>
struct Constant {
  template <class Answer, class... Question>
  constexpr operator Function<Answer, Question...>() const {
    return [](Question... /*question*/) { return Answer(Value...); };
  }
};

/// For a part of a host that does not depend on the job: `.batches_per_step = in_every_job<1>`.
template <auto Value>
inline constexpr Constant<Value> in_every_job;

/// For a part of which a host has none: an empty text, list or option, or no event.
inline constexpr Constant<> none_in_any_job;

}  // namespace profsim
