#pragma once

#include <simdjson.h>

#include <filesystem>
#include <string>

#include "audit/read_trace.hpp"

namespace profsim {

class TraceVisitor {
 public:
  virtual ~TraceVisitor() = default;
  /// The top-level keys before `traceEvents`, and later those after it.
  virtual void header(simdjson::dom::object keys) = 0;
  virtual void event(simdjson::dom::object event) = 0;
};

struct StreamEnd {
  FileState state = FileState::whole;
  std::string fault;
};

/// Parses and validates all of a Chrome trace, a piece at a time, in the object form or as a bare list.
StreamEnd stream_trace(const std::filesystem::path& path, TraceVisitor& visitor);

}  // namespace profsim
