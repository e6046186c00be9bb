#include "api/background_writer.hpp"

#include <exception>
#include <string>

namespace profsim::recorder {

void BackgroundWriter::submit(std::unique_ptr<Recording> recording, const Window& window) {
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back({std::move(recording), window});
  }
  changed_.notify_one();
}

void BackgroundWriter::finish() noexcept {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void BackgroundWriter::run() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return finishing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    save(std::move(job));
  }
}

void BackgroundWriter::save(Job job) noexcept {
  using Kind = Profiler::Problem::Kind;
  const Window& window = job.window;
  Profiler::Trace trace{{}, window.phase, window.cycle, window.first_step, window.step_count, window.partial};
  try {
    trace.path = folder_.save(*job.recording, {window.phase, window});
    report_gaps(*job.recording, window);
  } catch (const std::exception& error) {
    return problems_.report(Kind::write_failed, window, "the trace was lost", error.what());
  }
  trace.dropped_record_count = job.recording->dropped_count;
  trace.incomplete_record_count = job.recording->incomplete_count;
  job.recording.reset();  // a slow handler must not hold its memory
  try {
    if (on_trace_) on_trace_(trace);
  } catch (const std::exception& error) {
    problems_.report(Kind::handler_failed, window, "on_trace threw", error.what());
  } catch (...) {
    problems_.report(Kind::handler_failed, window, "on_trace threw", "not a std::exception");
  }
}

void BackgroundWriter::report_gaps(const Recording& recording, const Window& window) {
  const auto report = [&](const std::string& why) {
    problems_.report(Profiler::Problem::Kind::trace_incomplete, window, "the trace may have gaps", why);
  };
  for (const std::string& warning : recording.warnings) report(warning);
  if (recording.dropped_count > 0) {
    report(std::to_string(recording.dropped_count) +
           " records were dropped; raise memory_cap_bytes, or record fewer steps");
  }
  if (recording.incomplete_count > 0) {
    report(std::to_string(recording.incomplete_count) + " records were incomplete, and were left out");
  }
}

}  // namespace profsim::recorder
