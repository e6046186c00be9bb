#pragma once

#include "findings/rule.hpp"
#include "hosts/host.hpp"

// What a window holds besides ordinary training steps.
namespace profsim {

bool is_all_training(const Trace& trace);

/// Whether the batch before the trace's first ended with an optimizer update.
bool follows_update(const Trace& trace);

/// Work that a trainer does after some optimizer steps, which count from 1.
struct ExtraWork {
  std::string_view name;
  std::int64_t interval = 0;       ///< 0 if it is never done
  std::optional<SideWork> timing;  ///< empty if the profiler does not record it with a step
};

std::optional<Detection> detect_extra_work(const Diagnosis& job, const ExtraWork& work);

}  // namespace profsim
