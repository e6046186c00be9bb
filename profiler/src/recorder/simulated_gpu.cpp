#include "recorder/simulated_gpu.hpp"

#include <algorithm>

#include "recorder/record_log.hpp"

namespace profsim::recorder {
namespace {

constexpr std::uint32_t simulated_process_id = 1000;
constexpr std::uint32_t first_stream_id = 7;
constexpr std::uint64_t call_ns = 4000;
// As on real GPUs, queued work seems to start before the last has ended.
constexpr std::uint64_t queue_overlap_ns = 32;
constexpr std::uint64_t graph_overlap_ns = 384;

struct SimulatedCall {
  std::string_view name;
  std::uint32_t callback_id;
  ApiCall::Role role;
};

constexpr SimulatedCall call_for(GpuWork::Kind kind) {
  if (kind == GpuWork::Kind::kernel) return {"cudaLaunchKernel", 211, ApiCall::Role::launch};
  if (kind == GpuWork::Kind::copy) return {"cudaMemcpyAsync", 41, ApiCall::Role::launch};
  return {"cudaMemsetAsync", 51, ApiCall::Role::launch};
}

}  // namespace

class SimulatedGpu::State final : public Clock {
 public:
  struct Queue {
    std::uint64_t busy_until_ns = 0;
    std::uint64_t held_until_ns = 0;  // by a wait for another stream
  };

  std::uint64_t now_ns() noexcept override { return time_ns_ += 1000; }
  std::uint32_t thread_id() noexcept override { return simulated_process_id; }

  void call(const SimulatedCall& api, std::uint64_t earliest_end_ns = 0) {
    const std::uint64_t start_ns = now_ns();
    time_ns_ = std::max(start_ns + call_ns, earliest_end_ns);
    ++correlation_;
    const auto target = log.lock();
    if (!target) return;
    if (step_index != no_step) target->add(StepTag{correlation_, step_index});
    target->add(ApiCall{.start_ns = start_ns,
                        .end_ns = time_ns_,
                        .thread = thread_id(),
                        .correlation = correlation_,
                        .callback_id = api.callback_id,
                        .role = api.role},
                api.name);
  }

  void run(const Work& work, std::uint32_t stream_index, std::uint32_t graph_id) {
    Queue& own = queue(stream_index);
    const std::uint64_t overlap_ns = graph_id != 0 ? graph_overlap_ns : queue_overlap_ns;
    const std::uint64_t ready_ns = std::max(own.held_until_ns, time_ns_) + 1000;
    const std::uint64_t start_ns = std::max(ready_ns + overlap_ns, own.busy_until_ns) - overlap_ns;
    own.busy_until_ns = std::max(own.busy_until_ns, start_ns + work.duration_ns);
    const auto target = log.lock();
    if (!target) return;
    target->add(GpuWork{.start_ns = start_ns,
                        .end_ns = start_ns + work.duration_ns,
                        .bytes = work.bytes,
                        .context = 1,
                        .stream = first_stream_id + stream_index,
                        .correlation = correlation_,
                        .graph = graph_id,
                        .grid = {work.block_count, 1, 1},
                        .block = {work.threads_per_block, 1, 1},
                        .register_count = 32,
                        .kind = work.kind},
                work.name);
  }

  Queue& queue(std::uint32_t stream_index) {
    if (stream_index >= queues_.size()) queues_.resize(stream_index + 1);
    return queues_[stream_index];
  }

  [[nodiscard]] std::uint64_t idle_at_ns() const {
    std::uint64_t idle_ns = time_ns_;
    for (const Queue& each : queues_) idle_ns = std::max(idle_ns, each.busy_until_ns);
    return idle_ns;
  }
  void drain() { time_ns_ = idle_at_ns(); }

  std::weak_ptr<RecordLog> log;  // weak, since the log holds this clock
  std::uint32_t step_index = no_step;

 private:
  std::uint64_t time_ns_ = 1'704'075'408'000'000'000 + 2'000'000'000;  // just after a trace's base time
  std::uint32_t correlation_ = 0;
  std::vector<Queue> queues_;
};

class SimulatedGpu::Tap final : public Collector {
 public:
  explicit Tap(std::shared_ptr<State> state) : state_(std::move(state)) {}

  [[nodiscard]] std::shared_ptr<Clock> clock() const override { return state_; }
  [[nodiscard]] Platform platform() const override {
    return {simulated_process_id,
            {{.name = "profsim simulated GPU",
              .memory_bytes = std::uint64_t{16} << 30,
              .compute_major = 8,
              .threads_per_block = 1024,
              .threads_per_multiprocessor = 2048,
              .registers_per_block = 65536,
              .registers_per_multiprocessor = 65536,
              .warp_size = 32,
              .shared_bytes_per_block = 49152,
              .shared_bytes_per_block_opt_in = 49152,
              .shared_bytes_per_multiprocessor = 65536,
              .multiprocessor_count = 16}}};
  }

  void start(const std::shared_ptr<RecordLog>& log) override {
    state_->drain();
    state_->log = log;
  }
  void enter_step(std::uint32_t step_index) noexcept override { state_->step_index = step_index; }
  void stop() override {
    state_->drain();
    state_->log.reset();
    state_->step_index = no_step;
  }

 private:
  std::shared_ptr<State> state_;
};

SimulatedGpu::SimulatedGpu() : state_(std::make_shared<State>()) {}

std::unique_ptr<Collector> SimulatedGpu::collector() const { return std::make_unique<Tap>(state_); }

void SimulatedGpu::launch(const Work& work) {
  state_->call(call_for(work.kind));
  state_->run(work, work.stream_index, 0);
}

void SimulatedGpu::launch_graph(std::uint32_t graph_id, std::span<const Work> nodes) {
  state_->call({"cudaGraphLaunch", 311, ApiCall::Role::graph_launch});
  for (const Work& node : nodes) state_->run(node, 0, graph_id);
}

void SimulatedGpu::wait(std::uint32_t waiting_stream_index, std::uint32_t other_stream_index) {
  state_->call({"cudaStreamWaitEvent", 147, ApiCall::Role::other});
  const State::Queue other = state_->queue(other_stream_index);
  std::uint64_t& held_ns = state_->queue(waiting_stream_index).held_until_ns;
  held_ns = std::max({held_ns, other.busy_until_ns, other.held_until_ns});
}

void SimulatedGpu::synchronize() {
  state_->call({"cudaDeviceSynchronize", 165, ApiCall::Role::other}, state_->idle_at_ns() + 1000);
}

}  // namespace profsim::recorder
