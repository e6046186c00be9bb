#pragma once

#include <cstddef>
#include <functional>

namespace profsim {

/// The cores that this process may use.
std::size_t core_count();

/// Calls `work(worker_index)` on `count` threads, the caller's being the first. Throws what any of them
/// threw.
void run_workers(std::size_t count, const std::function<void(std::size_t)>& work);

/// Calls `work(task_index)` once for each task, on up to `thread_count` threads.
void run_tasks(std::size_t task_count, std::size_t thread_count,
               const std::function<void(std::size_t)>& work);

}  // namespace profsim
