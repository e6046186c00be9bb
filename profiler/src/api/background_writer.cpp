#include "api/background_writer.hpp"

#include <exception>
#include <string>

namespace profsim::recorder {

void BackgroundWriter::submit(std::unique_ptr<Recording> recording, const Window& window) {
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back({std::move(recording), window});
    ++submitted_count_;
  }
  changed_.notify_all();
}

void BackgroundWriter::finish() noexcept {
  if (!thread_.joinable()) return;
  wait_for_submitted();
  if (thread_id_.load() == std::this_thread::get_id()) return thread_.detach();
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundWriter::wait_for_submitted() noexcept {
  problems_.leave_handler();
  std::unique_lock lock(mutex_);
  if (thread_id_.load() != std::this_thread::get_id()) {
    return changed_.wait(lock, [this, count = submitted_count_] { return saved_count_ >= count; });
  }
  // The writing thread gets here only from a handler that called `exit`.
  handler_exited_ = true;
  while (!jobs_.empty()) save_next(lock);
}

void BackgroundWriter::run() {
  thread_id_ = std::this_thread::get_id();
  std::unique_lock lock(mutex_);
  while (!owner_.is_another()) {
    changed_.wait(lock, [&] { return finishing_ || !jobs_.empty(); });
    if (jobs_.empty()) break;
    save_next(lock);
  }
  thread_id_ = std::thread::id();  // a later thread may be given the same one
}

void BackgroundWriter::save_next(std::unique_lock<std::mutex>& lock) noexcept {
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  lock.unlock();
  save(std::move(job));
  if (owner_.is_another()) return;  // a handler forked
  lock.lock();
  ++saved_count_;
  changed_.notify_all();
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
    if (on_trace_ && !handler_exited_) on_trace_(trace);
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
