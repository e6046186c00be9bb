#pragma once

#include "scenario/choices.hpp"

namespace profsim {

/// The kind of file that a job was read from, which is also the kind that a fix is written in.
enum class Dialect : std::uint8_t { scenario, lightning_cli, hydra, torchtitan, torchtune, megatron };
constexpr auto spellings(Dialect /*tag*/) {
  return words("scenario", "lightning-cli", "hydra", "torchtitan", "torchtune", "megatron");
}

}  // namespace profsim
