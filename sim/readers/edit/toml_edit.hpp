#pragma once

#include "document/edit/entry_edit.hpp"

namespace profsim {

/// It sets and removes numbers, strings and switches, in tables that it makes as needed.
const TextFormat& toml_format();

}  // namespace profsim
