#pragma once

#include <functional>
#include <string>

#include "document/node.hpp"

namespace profsim {

using Answerer = std::function<Node(const Node& question)>;

/// What each question does to the interpreter's time limit.
enum class TimeLimit : std::uint8_t { runs_on, restarts };

/// While one of these lives, a reader that has answered waits for the next order, with the modules that it
/// has parsed.
class SharedReaders {
 public:
  SharedReaders();
  ~SharedReaders();
  SharedReaders(const SharedReaders&) = delete;
  SharedReaders& operator=(const SharedReaders&) = delete;
};

/// Starts the reader in that Python, answers its questions, and returns its result. Throws InterpreterError.
Node converse(const std::string& program, const Node& request, const Answerer& answer, TimeLimit limit);

/// From the reader's `[file, line, column]`.
Position position_from(const Node& place);

}  // namespace profsim
