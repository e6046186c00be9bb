#pragma once

#include <string>

#include "document/node.hpp"

// Every host's keys, as their rows describe them.
namespace profsim {

/// A JSON Schema (draft 7) for scenario files.
Node scenario_schema();

/// The tables of docs/reference/keys.md.
std::string key_tables();

}  // namespace profsim
