#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"
#include "scenario/scenario.hpp"

// A fix for Python source, as orders to profsim_reader's editor. In an expression, `{a.b.c}` stands for that
// name as the file imports it, and `FOLDER` for where the program already puts its output.
namespace profsim::python {

/// `key=value` for each scalar of a map.
std::vector<std::string> keywords(const Node& map);

/// The value as an expression, or null for null.
Node expression(const Node& value);

class Edits {
 public:
  /// `document` is the job's, with its origins. `object_key` names the profiler that is changed.
  Edits(const Node& document, std::string object_key)
      : document_(document), object_key_(std::move(object_key)) {}

  /// An order about the place that `key` was read from. "profiler" is the object that is changed.
  Node& add(std::string_view action, std::string_view key);
  /// Sets keyword arguments of the call there, or removes those that are null.
  Node& set_arguments(std::string_view key, Node arguments);
  /// The arguments that turn the one profiler into the other, but for numbers that change inside the schedule
  /// that is there, which get an order of their own.
  Node profiler_arguments(const Scenario& before, const Scenario& after);
  /// For a script's own calls.
  void change_calls(const Scenario& before, const Scenario& after, const std::string& step_hook);

  [[nodiscard]] const Node& orders() const { return orders_; }

 private:
  const Node& document_;
  std::string object_key_;
  Node orders_ = Node::list();
};

}  // namespace profsim::python
