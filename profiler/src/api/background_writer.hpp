#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "api/exit_hook.hpp"
#include "api/problem_log.hpp"
#include "recorder/owning_process.hpp"
#include "trace/trace_folder.hpp"

namespace profsim::recorder {

/// Saves windows in order on a thread of its own, which starts with the first. The queue needs no limit,
/// because a recording counts against the memory cap until it is written. `exit` waits for the queue.
class BackgroundWriter {
 public:
  BackgroundWriter(TraceFolder folder, std::function<void(const Profiler::Trace&)> on_trace,
                   ProblemLog& problems)
      : folder_(std::move(folder)), on_trace_(std::move(on_trace)), problems_(problems) {}
  ~BackgroundWriter() { finish(); }

  /// Throws if the thread cannot start.
  void submit(std::unique_ptr<Recording> recording, const Window& window);
  /// Waits until all is written. Nothing may be submitted afterwards.
  void finish() noexcept;

 private:
  struct Job {
    std::unique_ptr<Recording> recording;
    Window window;
  };

  void run();
  void save_next(std::unique_lock<std::mutex>& lock) noexcept;
  void save(Job job) noexcept;
  void wait_for_submitted() noexcept;
  void report_gaps(const Recording& recording, const Window& window);

  const OwningProcess owner_;
  const TraceFolder folder_;
  const std::function<void(const Profiler::Trace&)> on_trace_;
  ProblemLog& problems_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  std::uint64_t submitted_count_ = 0, saved_count_ = 0;
  bool finishing_ = false;
  bool handler_exited_ = false;
  std::thread thread_;
  std::atomic<std::thread::id> thread_id_;
  const ExitHook exit_hook_{[this] { wait_for_submitted(); }};  // last, so that it never outlives the rest
};

}  // namespace profsim::recorder
