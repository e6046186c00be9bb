#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "profsim/phase.hpp"
#include "profsim/schedule.hpp"

struct profsim_backend;

namespace profsim {

namespace recorder {
class RecordLog;
}

/// Where a profiler's records come from.
using Backend = ::profsim_backend;

/// Steps, ranges, kernels, copies, memsets and CUDA calls. Link profsim::cupti for this one.
const Backend& cupti_backend();

/// Steps and ranges alone. Needs no CUDA.
const Backend& host_backend();

/// Records the steps that a schedule marks, from construction until `stop` or destruction, and writes each
/// window as a Chrome trace. `range` and `problems` may be called from any thread; the rest from one at a
/// time. In a forked child it does nothing. `exit` waits for finished windows to be written.
class Profiler {
 public:
  /// A file that was written.
  struct Trace {
    std::string path;
    Phase phase = Phase::train;
    std::int64_t cycle = 0;
    std::int64_t first_step = 0;
    std::int64_t step_count = 0;
    bool partial = false;  ///< cut short, or the rest of a window that was
    std::uint64_t dropped_record_count = 0;
    std::uint64_t incomplete_record_count = 0;
  };

  struct Problem {
    enum class Kind : std::uint8_t {
      unavailable,       ///< the back end cannot be used, so nothing will be recorded
      device_failed,     ///< a window was lost
      write_failed,      ///< a window was lost
      trace_incomplete,  ///< a trace was written, but lacks something
      nothing_recorded,
      handler_failed,  ///< `on_trace` threw
      misuse,
    };

    Kind kind;
    std::string message;
  };

  /// The handlers must not call the profiler that calls them, except for `range` and `problems`.
  struct Options {
    // NOLINTBEGIN(readability-redundant-member-init): with braces, a caller may leave a field out unwarned
    ScheduleOptions schedule{};
    std::string folder = ".";
    int rank = 0;
    int world_size = 0;    ///< 0 if not known
    std::string worker{};  ///< begins each file's name; by default the host's name and the process id
    bool gzip = false;
    bool folder_per_window = false;  ///< as Holistic Trace Analysis wants it
    /// For buffers, records, and windows that wait to be written. At least 1 MiB.
    std::size_t memory_cap_bytes = std::size_t{256} << 20;
    /// Called on the writing thread, once the file is in place.
    std::function<void(const Trace&)> on_trace{};
    /// Called on either thread, one call at a time. By default the message goes to standard error.
    std::function<void(const Problem&)> on_problem{};
    // NOLINTEND(readability-redundant-member-init)
  };

  /// A named span of the calling thread's time, which ends when this is destroyed or the recording stops.
  class Range {
   public:
    Range() = default;
    Range(Range&&) noexcept = default;
    Range& operator=(Range&& other) noexcept;
    ~Range() { end(); }

    void end() noexcept;
    /// False once ended, and for a range that began outside a recorded step.
    explicit operator bool() const noexcept { return log_ != nullptr; }

   private:
    friend Profiler;

    std::shared_ptr<recorder::RecordLog> log_;
    std::uint64_t id_ = 0;
  };

  /// Begins step 0 of `train`. Throws std::invalid_argument for a bad schedule or option. A back end that
  /// cannot be used is a Problem instead, and the job goes on unprofiled.
  Profiler(const Backend& backend, Options options);
  /// Stops. If an exception is on its way out, the open window is delivered as partial.
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// Ends the current step and begins the next. Call it after the whole of each batch.
  void step() noexcept;
  /// Each phase counts its own steps. Sanity batches are neither counted nor recorded.
  void set_phase(Phase phase) noexcept;
  /// Goes on from a checkpoint's `step_number`.
  void set_step(Phase phase, std::int64_t step) noexcept;
  [[nodiscard]] Range range(std::string_view name) noexcept;
  /// Delivers the open window, waits until all is written, and frees the back end. False if there was any
  /// problem since construction.
  bool stop() noexcept;

  [[nodiscard]] std::int64_t step_number(Phase phase) const noexcept;
  /// Whether the back end could be opened.
  [[nodiscard]] bool available() const noexcept;
  /// The first hundred so far.
  [[nodiscard]] std::vector<Problem> problems() const;

 private:
  class Engine;

  std::unique_ptr<Engine> engine_;
};

}  // namespace profsim
