#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "scenario/choices.hpp"

namespace profsim {

/// What ends a job. `key` is the scenario key to point at.
struct Failure {
  JobError error = JobError::invalid_state;
  std::string cause;
  std::string key;

  bool operator==(const Failure&) const = default;
};

/// Why nothing further can be predicted. `key` is the scenario key that would supply a missing fact.
struct Unknown {
  enum class Kind : std::uint8_t { missing_fact, over_budget, not_modelled };

  Kind kind = Kind::missing_fact;
  std::string reason;
  std::string key;

  bool operator==(const Unknown&) const = default;
};

/// A value, or the reason that the job goes no further.
template <class Value>
using Planned = std::variant<Value, Failure, Unknown>;

/// Something that the job depends on and its config does not say. With no key, no setting can supply it.
struct Gap {
  std::string key;
  std::string reason;

  /// False where only the run's length or start is in doubt.
  [[nodiscard]] bool may_concern_profiler() const {
    return !key.starts_with("data.") && !key.starts_with("trainer.") && !key.starts_with("resume_") &&
           key != "callbacks";
  }
  bool operator==(const Gap&) const = default;
};

/// The trainer rejects its config before it runs anything.
struct Refusal {
  JobError error = JobError::unsupported_argument;
  std::string cause;

  bool operator==(const Refusal&) const = default;
};

}  // namespace profsim
