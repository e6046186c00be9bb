#pragma once

#include <algorithm>

#include "scenario/host_model.hpp"
#include "scenario/scenario.hpp"
#include "world/fake_device.hpp"
#include "world/observer.hpp"

namespace profsim {

/// What the world and its policy share: the job's facts, the device, and how far the job can go on.
struct Stage {
  enum class Progress : std::uint8_t {
    running,
    unwinding,  ///< an exception is on its way out, and only clean-up still runs
    halted
  };

  const Scenario& scenario;
  Behaviour behaviour;
  Schedule schedule;
  const Tables& tables;
  Observers observers;
  FakeDevice device;
  Progress progress = Progress::running;
  bool tells_every_step = std::ranges::any_of(observers, &Observer::needs_every_step);
  Audience audience{observers};

  std::int64_t named_file_count = 0;
  WrapperSetup wrapper;

  template <auto Method, class... Arguments>
  [[gnu::always_inline]] void tell(const Arguments&... arguments) const {
    audience.tell<Method>(arguments...);
  }

  /// Returns false, for callers that pass the failure up.
  bool raise(const Failure& failure) {
    progress = failure.error == JobError::invalid_state ? Progress::halted : Progress::unwinding;
    tell<&Observer::failed>(failure);
    return false;
  }

  /// The path with the step's number in it. Nothing once the job is past the budget for such names, every one
  /// of which is remembered, since a later export may use it again.
  std::optional<std::string> file_name(std::string_view path, std::int64_t step) {
    constexpr std::string_view field = script::ExportTo::step_field;
    constexpr std::int64_t most_named_files = 500'000;
    if (path.find(field) != std::string_view::npos && ++named_file_count > most_named_files) {
      give_up({Unknown::Kind::over_budget, "the job is past the budget of 500,000 named trace files"});
      return std::nullopt;
    }
    std::string name(path);
    for (std::size_t at = name.find(field); at != std::string::npos; at = name.find(field, at))
      name.replace(at, field.size(), std::to_string(step));
    return name;
  }

  /// The same as `raise` where the job goes on, but the simulation cannot.
  bool give_up(const Unknown& unknown) {
    progress = Progress::halted;
    tell<&Observer::gave_up>(unknown);
    return false;
  }
};

}  // namespace profsim
