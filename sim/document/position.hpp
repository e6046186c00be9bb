#pragma once

#include <memory>
#include <string>

#include "profsim/input_error.hpp"

namespace profsim {

/// A place in the user's input. Lines and columns count from 1; line 0 is a whole file, or a flag.
struct Position {
  std::shared_ptr<const std::string> source;
  int line = 0;
  int column = 0;

  static Position in(std::string source) { return {std::make_shared<const std::string>(std::move(source))}; }
  [[nodiscard]] std::string file() const { return source ? *source : std::string(); }
  [[nodiscard]] std::string text() const {
    return line == 0 ? file() : file() + ":" + std::to_string(line) + ":" + std::to_string(column);
  }
};

/// An InputError that keeps its place and cause apart, for annotations.
class BadInput : public InputError {
 public:
  BadInput(Position place, std::string reason)
      : InputError(place.source ? place.text() + ": " + reason : reason),
        position(std::move(place)),
        cause(std::move(reason)) {}

  Position position;
  std::string cause;
};

}  // namespace profsim
