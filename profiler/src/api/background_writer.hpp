#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "api/problem_log.hpp"
#include "trace/trace_folder.hpp"

namespace profsim::recorder {

/// Saves windows in order on a thread of its own, which starts with the first. The queue needs no limit,
/// because a recording counts against the memory cap until it is written.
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
  void save(Job job) noexcept;
  void report_gaps(const Recording& recording, const Window& window);

  const TraceFolder folder_;
  const std::function<void(const Profiler::Trace&)> on_trace_;
  ProblemLog& problems_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool finishing_ = false;
  std::thread thread_;
};

}  // namespace profsim::recorder
