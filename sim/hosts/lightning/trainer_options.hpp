#pragma once

#include "document/spelling.hpp"
#include "stack/version.hpp"

namespace profsim::hosts::lightning {

/// An argument of `Trainer`, in some release.
struct TrainerOption {
  enum class Use : std::uint8_t {
    copied,    ///< it is a scenario key
    read,      ///< it comes to other keys, or to a doubt
    harmless,  ///< it moves no batch and no call on the profiler
  };

  std::string_view name;
  Use use = Use::harmless;
  Version first;  ///< the releases that take it
  Version last = Version::unreleased();
};

/// Null for a name that no release since 1.2 takes.
const TrainerOption* find_trainer_option(std::string_view name);
Words trainer_option_names();

}  // namespace profsim::hosts::lightning
