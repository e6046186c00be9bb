#include "profsim/profiler.hpp"

#include <exception>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "api/background_writer.hpp"
#include "api/problem_log.hpp"
#include "policy/safe_policy.hpp"
#include "recorder/owning_process.hpp"
#include "recorder/recording_device.hpp"

namespace profsim {
namespace {

using ProblemKind = Profiler::Problem::Kind;

void require_option(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

recorder::TraceFolder checked_folder(const Profiler::Options& options) {
  require_option(!options.folder.empty(), "folder is empty");
  require_option(options.worker.find('/') == std::string::npos, "worker must not hold a slash");
  require_option(options.rank >= 0, "rank must be 0 or more");
  require_option(options.world_size == 0 || options.world_size > options.rank,
                 "world_size must be above rank, or 0 if it is not known");
  require_option(options.memory_cap_bytes >= 1 << 20, "memory_cap_bytes must be 1 MiB or more");
  // Absolute, since the job may change its directory before a trace is written.
  std::error_code error;
  const auto absolute = std::filesystem::absolute(options.folder, error);
  return {error ? options.folder : absolute.string(),
          options.worker.empty() ? recorder::default_worker_name() : options.worker,
          options.rank,
          options.world_size,
          options.gzip,
          options.folder_per_window};
}

}  // namespace

class Profiler::Engine final : private PolicyListener {
 public:
  Engine(const Backend& backend, Options options)
      : problems(std::move(options.on_problem)),
        schedule_(options.schedule),
        writer_(checked_folder(options), std::move(options.on_trace), problems),
        device_(open(backend, options.memory_cap_bytes), options.memory_cap_bytes),
        policy_(schedule_, device_, *this) {
    policy_.start();
  }

  ~Engine() override {
    problems.leave_handler();
    if (std::uncaught_exceptions() > exception_count_) {
      policy_.abort();
    } else if (policy_.state().running) {
      stop();
    }
  }

  void step() {
    if (policy_.state().action != Action::record_and_save) return policy_.step();
    const Window window = policy_.state().window;
    const std::int64_t count_before = window_count_;
    policy_.step();
    if (window_count_ > count_before) return;
    problems.report(ProblemKind::nothing_recorded, window, "no trace",
                    "no launch was made and no range began");
  }

  void stop() {
    const bool was_running = policy_.state().running;
    policy_.stop();
    device_.release_collector();
    writer_.finish();
    if (!was_running || window_count_ > 0 || !problems.empty()) return;
    const Phase phase = policy_.state().phase;
    problems.report(ProblemKind::nothing_recorded,
                    {"no trace was written: the profiler stopped at ", name(phase), " step ",
                     std::to_string(policy_.state().step[phase]), ", and no recorded step had run any work"});
  }

  /// A phase may come from C, or from a cast.
  bool accepts(Phase phase) {
    if (phase <= all_phases.back()) return true;
    report_misuse("an unknown phase was ignored");
    return false;
  }

  // A mistake in a loop would otherwise be reported at every step.
  void report_misuse(std::string_view message) {
    if (owner.is_another()) return;
    if (std::exchange(last_misuse_, message) != message) problems.report(ProblemKind::misuse, {message});
  }

  SafePolicy& policy() { return policy_; }
  [[nodiscard]] const std::shared_ptr<recorder::RecordLog>& log() const { return device_.log(); }

  const recorder::OwningProcess owner;
  recorder::ProblemLog problems;
  bool available = true;

 private:
  std::unique_ptr<recorder::Collector> open(const Backend& backend, std::size_t memory_cap_bytes) {
    try {
      return backend.open(memory_cap_bytes);
    } catch (const std::exception& error) {
      problems.report(ProblemKind::unavailable, {"not profiling: ", error.what()});
    }
    available = false;
    schedule_ = Schedule::cycling({Action::none});  // steps are still counted, for checkpoints
    return std::make_unique<recorder::Collector>();
  }

  bool deliver(const Window& window) override {
    try {
      writer_.submit(device_.take(), window);
    } catch (const std::exception&) {
      return false;
    }
    ++window_count_;
    return true;
  }

  void lost(const Window& window, Loss loss) override {
    ++window_count_;
    if (loss == Loss::device_failed) {
      problems.report(ProblemKind::device_failed, window, "not recorded", device_.failure());
    } else {
      problems.report(ProblemKind::write_failed, window, "the trace was lost",
                      "no thread or memory to write it");
    }
  }

  void misused(Misuse misuse) override {
    report_misuse(misuse == Misuse::step_while_stopped ? "step() was called after stop(), and was ignored"
                                                       : "stop() was called again, and was ignored");
  }

  Schedule schedule_;
  recorder::BackgroundWriter writer_;
  recorder::RecordingDevice device_;
  SafePolicy policy_;
  const int exception_count_ = std::uncaught_exceptions();
  std::int64_t window_count_ = 0;  // delivered or lost
  std::string_view last_misuse_;
};

const Backend& host_backend() {
  static const Backend backend{[](std::size_t) { return std::make_unique<recorder::Collector>(); }};
  return backend;
}

Profiler::Profiler(const Backend& backend, Options options)
    : engine_(std::make_unique<Engine>(backend, std::move(options))) {}

Profiler::~Profiler() {
  // In a forked child even the destructors would wait for threads that are not there.
  if (engine_->owner.is_another()) [[maybe_unused]]
    const Engine* abandoned = engine_.release();
}

void Profiler::step() noexcept {
  if (!engine_->owner.is_another()) engine_->step();
}

void Profiler::set_phase(Phase phase) noexcept {
  if (engine_->owner.is_another()) return;
  if (engine_->accepts(phase)) engine_->policy().set_phase(phase);
}

void Profiler::set_step(Phase phase, std::int64_t step) noexcept {
  if (engine_->owner.is_another()) return;
  if (step < 0 || step > Schedule::forever / 2)
    return engine_->report_misuse("a step out of range was ignored");
  if (engine_->accepts(phase)) engine_->policy().set_step(phase, step);
}

Profiler::Range Profiler::range(std::string_view name) noexcept {
  Range range;
  range.id_ = engine_->log()->begin_range(name);
  if (range.id_ != 0) range.log_ = engine_->log();
  return range;
}

bool Profiler::stop() noexcept {
  if (engine_->owner.is_another()) return true;
  engine_->stop();
  return engine_->problems.empty();
}

std::int64_t Profiler::step_number(Phase phase) const noexcept {
  return engine_->accepts(phase) ? engine_->policy().state().step[phase] : 0;
}

bool Profiler::available() const noexcept { return engine_->available && !engine_->owner.is_another(); }

std::vector<Profiler::Problem> Profiler::problems() const {
  return engine_->owner.is_another() ? std::vector<Problem>() : engine_->problems.kept();
}

Profiler::Range& Profiler::Range::operator=(Range&& other) noexcept {
  if (this == &other) return *this;
  end();
  log_ = std::move(other.log_);
  id_ = other.id_;
  return *this;
}

void Profiler::Range::end() noexcept {
  if (log_) std::exchange(log_, nullptr)->end_range(id_);
}

}  // namespace profsim
