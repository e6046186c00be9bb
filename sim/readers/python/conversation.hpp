#pragma once

#include <functional>
#include <string>

#include "document/node.hpp"

namespace profsim {

using Answerer = std::function<Node(const Node& question)>;

/// What each question does to the interpreter's time limit.
enum class TimeLimit : std::uint8_t { runs_on, restarts };

/// Starts the reader in that Python, answers its questions, and returns its result. Throws InterpreterError.
Node converse(const std::string& program, const Node& request, const Answerer& answer, TimeLimit limit);

/// From the reader's `[file, line, column]`.
Position position_from(const Node& place);

}  // namespace profsim
