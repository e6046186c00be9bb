#include "fake_cuda.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>
#include <utility>

namespace {
FakeCuda* current_fake = nullptr;
}

FakeCuda::FakeCuda() {
  current_fake = this;
  external_ids().clear();
  current_device() = 0;
  clock = nullptr;
}

FakeCuda::~FakeCuda() {
  on_call = nullptr;
  hand_over();
  current_fake = nullptr;
}

FakeCuda& FakeCuda::current() { return *current_fake; }

std::vector<std::uint64_t>& FakeCuda::external_ids() {
  thread_local std::vector<std::uint64_t> ids;
  return ids;
}

int& FakeCuda::current_device() {
  thread_local int device = -1;
  return device;
}

std::uint64_t FakeCuda::now_ns() {
  static std::atomic<std::uint64_t> time_ns = 1'750'000'000'000'000'000;
  const CUpti_TimestampCallbackFunc read = clock;
  if (read == nullptr) return time_ns += 1000;
  const std::uint64_t first_ns = read();
  std::uint64_t next_ns = first_ns;
  while (next_ns == first_ns) next_ns = read();
  return first_ns;
}

std::uint64_t FakeCuda::ticks_since_boot() {
  static std::atomic<std::uint64_t> ticks = 5'000'000'000'000;
  return ticks += 3000;
}

bool FakeCuda::start_another_client(bool subscribes) {
  if (subscribes && std::exchange(subscribed, true)) return false;
  clock = ticks_since_boot;
  enabled.insert({CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL});
  request = [](std::uint8_t** bytes, std::size_t* size, std::size_t* most_records) {
    alignas(8) static std::array<std::uint8_t, 1 << 16> buffer;
    *bytes = buffer.data();
    *size = buffer.size();
    *most_records = 0;
  };
  complete = [](CUcontext, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {};
  return true;
}

void FakeCuda::disable(CUpti_ActivityKind kind) {
  const std::lock_guard lock(mutex);
  enabled.erase(kind);
  if (forgets_queued_work) running_.clear();
}

std::uint32_t FakeCuda::call(CUpti_CallbackId id, CUpti_ActivityKind kind) {
  thread_local const auto thread = static_cast<std::uint32_t>(gettid());
  const std::lock_guard lock(mutex);
  ++correlation_;
  if (!enabled.contains(kind)) return correlation_;
  if (!external_ids().empty() && enabled.contains(CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION)) {
    finished_.push_back(pack(CUpti_ActivityExternalCorrelation{
        CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION, external_kind, external_ids().back(), correlation_}));
  }
  finished_.push_back(pack(CUpti_ActivityAPI{kind, id, now_ns(), now_ns(), 1, thread, correlation_}));
  return correlation_;
}

KernelRecord FakeCuda::kernel(const char* name, std::uint32_t correlation) {
  KernelRecord record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = name;
  record.correlationId = correlation;
  record.contextId = 1;
  record.streamId = 7;
  record.gridX = record.gridY = record.gridZ = record.blockX = record.blockY = record.blockZ = 1;
  return record;
}

void FakeCuda::add(const Packed& record, std::uint32_t device, std::size_t end_offset, std::uint64_t end_ns) {
  std::uint32_t kind = 0;
  std::memcpy(&kind, record.bytes.data(), sizeof kind);
  const std::lock_guard lock(mutex);
  if (kind != CUPTI_ACTIVITY_KIND_INVALID && !enabled.contains(static_cast<CUpti_ActivityKind>(kind))) return;
  end_offset == 0 ? finished_.push_back(record) : running_.push_back({record, device, end_offset, end_ns});
}

void FakeCuda::synchronize(int device) {
  const std::lock_guard lock(mutex);
  synchronized_devices.push_back(device);
  std::erase_if(running_, [&](Running& work) {
    if (work.device != static_cast<std::uint32_t>(device)) return false;
    std::memcpy(&work.record.bytes[work.end_offset], &work.end_ns, sizeof work.end_ns);
    finished_.push_back(work.record);
    return true;
  });
}

void FakeCuda::deliver() { fill_buffers(false); }

void FakeCuda::flush(bool forced) {
  if (forced && !enabled.empty()) ++forced_flushes_while_enabled;
  if (!flush_on_another_thread) return fill_buffers(forced);
  std::thread([&] { fill_buffers(forced); }).join();
}

void FakeCuda::fill_buffers(bool forced) {
  const std::lock_guard delivery(delivery_mutex_);
  std::vector<Packed> records;
  {
    const std::lock_guard lock(mutex);
    records.swap(finished_);
    for (const Running& work : forced ? std::exchange(running_, {}) : std::vector<Running>()) {
      records.push_back(work.record);
    }
  }
  if (shuffle) std::shuffle(records.begin(), records.end(), std::mt19937(1));
  for (const Packed& record : records) {
    if (held_.empty() || held_.back().valid_size + record.size > held_.back().size) {
      if (!withhold) hand_over();
      const Held buffer = borrow();
      if (buffer.bytes == nullptr) continue;
      held_.push_back(buffer);
    }
    Held& buffer = held_.back();
    std::memcpy(buffer.bytes + buffer.valid_size, record.bytes.data(), record.size);
    buffer.valid_size += record.size;
  }
  if (forced || !withhold) hand_over();
}

FakeCuda::Held FakeCuda::borrow() {
  Held buffer;
  std::size_t most_records = 1;
  request(&buffer.bytes, &buffer.size, &most_records);
  if (reinterpret_cast<std::uintptr_t>(buffer.bytes) % 8 != 0 || most_records != 0) std::abort();
  const std::lock_guard lock(mutex);
  if (buffer.bytes == nullptr) {
    ++declined_count;
    ++dropped_count;
    return buffer;
  }
  std::size_t lent_bytes = buffer.size;
  for (const Held& held : held_) lent_bytes += held.size;
  most_lent_bytes = std::max(most_lent_bytes, lent_bytes);
  distinct_buffers.insert(buffer.bytes);
  return buffer;
}

void FakeCuda::hand_over() {
  if (shuffle) std::reverse(held_.begin(), held_.end());
  for (const Held& buffer : std::exchange(held_, {}))
    complete(nullptr, 0, buffer.bytes, buffer.size, buffer.valid_size);
}
