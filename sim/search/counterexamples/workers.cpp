#include "search/counterexamples/workers.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace profsim {

std::size_t core_count() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void run_workers(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> others;
  for (std::size_t index = 1; index < count; ++index) {
    others.push_back(std::async(std::launch::async, std::cref(work), index));
  }
  work(0);
  for (std::future<void>& other : others) other.get();
}

void run_tasks(std::size_t task_count, std::size_t thread_count,
               const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  run_workers(std::min(task_count, thread_count), [&](std::size_t /*worker_index*/) {
    for (std::size_t index = next++; index < task_count; index = next++) work(index);
  });
}

}  // namespace profsim
