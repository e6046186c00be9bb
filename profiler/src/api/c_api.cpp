#include <exception>
#include <new>
#include <stdexcept>

#include "api/problem_log.hpp"
#include "profsim/profiler.h"
#include "profsim/profiler.hpp"

struct profsim_profiler : profsim::Profiler {
  using Profiler::Profiler;
};

struct profsim_range {
  profsim::Profiler::Range range;
};

namespace {

using profsim::Phase;
using profsim::Profiler;

static_assert(PROFSIM_PREDICT == static_cast<int>(Phase::predict));
static_assert(PROFSIM_MISUSE == static_cast<int>(Profiler::Problem::Kind::misuse));

// A number out of range stays so, for the profiler to report.
Phase phase_from_c(int phase) {
  return static_cast<Phase>(phase < 0 || phase > UINT8_MAX ? UINT8_MAX : phase);
}

Profiler::Options options_from_c(const profsim_options& given) {
  Profiler::Options options{.schedule = {given.wait, given.warmup, given.active, given.repeat,
                                         given.skip_first, given.skip_first_wait != 0},
                            .rank = given.rank,
                            .world_size = given.world_size,
                            .gzip = given.gzip != 0,
                            .folder_per_window = given.folder_per_window != 0};
  if (given.folder != nullptr) options.folder = given.folder;
  if (given.worker != nullptr) options.worker = given.worker;
  if (given.memory_cap_bytes != 0) options.memory_cap_bytes = given.memory_cap_bytes;
  if (given.on_trace != nullptr) {
    options.on_trace = [given](const Profiler::Trace& trace) {
      const profsim_trace plain{trace.path.c_str(),
                                static_cast<int>(trace.phase),
                                trace.partial,
                                trace.cycle,
                                trace.first_step,
                                trace.step_count,
                                trace.dropped_record_count,
                                trace.incomplete_record_count};
      given.on_trace(&plain, given.user_data);
    };
  }
  if (given.on_problem != nullptr) {
    options.on_problem = [given](const Profiler::Problem& problem) {
      given.on_problem(static_cast<int>(problem.kind), problem.message.c_str(), given.user_data);
    };
  }
  return options;
}

}  // namespace

const profsim_backend* profsim_host_backend() { return &profsim::host_backend(); }

profsim_profiler* profsim_start(const profsim_backend* backend, const profsim_options* options) {
  if (options == nullptr || options->struct_size != sizeof(profsim_options)) {
    profsim::recorder::print_problem(
        "profsim_start needs options whose struct_size is sizeof(profsim_options)");
    return nullptr;
  }
  try {
    if (backend == nullptr) throw std::invalid_argument("the back end is NULL");
    return new profsim_profiler(*backend, options_from_c(*options));
  } catch (const std::exception& error) {
    options->on_problem != nullptr ? options->on_problem(PROFSIM_MISUSE, error.what(), options->user_data)
                                   : profsim::recorder::print_problem(error.what());
    return nullptr;
  }
}

int profsim_stop(profsim_profiler* profiler) {
  const bool clean = profiler != nullptr && profiler->stop();
  delete profiler;
  return clean;
}

void profsim_step(profsim_profiler* profiler) {
  if (profiler != nullptr) profiler->step();
}

void profsim_set_phase(profsim_profiler* profiler, int phase) {
  if (profiler != nullptr) profiler->set_phase(phase_from_c(phase));
}

void profsim_set_step(profsim_profiler* profiler, int phase, int64_t step) {
  if (profiler != nullptr) profiler->set_step(phase_from_c(phase), step);
}

int64_t profsim_step_number(const profsim_profiler* profiler, int phase) {
  return profiler != nullptr ? profiler->step_number(phase_from_c(phase)) : 0;
}

int profsim_available(const profsim_profiler* profiler) {
  return profiler != nullptr && profiler->available();
}

profsim_range* profsim_range_begin(profsim_profiler* profiler, const char* name) {
  if (profiler == nullptr) return nullptr;
  Profiler::Range range = profiler->range(name != nullptr ? name : "");
  return range ? new (std::nothrow) profsim_range{std::move(range)} : nullptr;
}

void profsim_range_end(profsim_range* range) { delete range; }
