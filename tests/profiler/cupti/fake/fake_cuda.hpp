#pragma once

#include <cupti_activity.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <cupti_version.h>

#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

// The real parser steps by the sizes of its own, newest, structs.
#if CUPTI_API_VERSION >= 130100
using KernelRecord = CUpti_ActivityKernel11;
#elif CUPTI_API_VERSION >= 130000
using KernelRecord = CUpti_ActivityKernel10;
#else
using KernelRecord = CUpti_ActivityKernel9;
#endif
#if CUPTI_API_VERSION >= 26
using CopyRecord = CUpti_ActivityMemcpy6;
#else
using CopyRecord = CUpti_ActivityMemcpy5;
#endif

/// The state behind the functions of CUPTI and the driver that this program defines in their place. It keeps
/// to CUPTI's documented contract. Making one makes it current.
class FakeCuda {
 public:
  FakeCuda();
  ~FakeCuda();
  static FakeCuda& current();

  // What a job does. Work runs, and gets its end time, only once its device is synchronized.
  std::uint32_t call(CUpti_CallbackId id, CUpti_ActivityKind kind = CUPTI_ACTIVITY_KIND_RUNTIME);
  void launch(const char* name) { run(kernel(name, call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000))); }
  static KernelRecord kernel(const char* name, std::uint32_t correlation);
  template <class Record>
  void run(Record record) {
    record.start = now_ns();
    record.end = 0;
    add(pack(record), record.deviceId, offsetof(Record, end), record.start + 1);
  }
  /// Queues a record just as it is.
  template <class Record>
  void emit(const Record& record) {
    add(pack(record), 0, 0, 0);
  }
  /// Packs the finished records into buffers, and hands those over unless `withhold` is set.
  void deliver();
  /// By `clock`, if there is one. No two readings are the same.
  static std::uint64_t now_ns();
  /// Takes over the callbacks and the clock, as Kineto does. Most of its releases subscribe first, for good.
  /// Returns false if that was refused, after which Kineto never records a GPU.
  bool start_another_client(bool subscribes = true);
  static std::uint64_t ticks_since_boot();

  // How it behaves.
  std::uint32_t version = 130001;
  int device_count = 1;
  std::set<int> active_devices{0};
  static inline std::atomic<CUpti_TimestampCallbackFunc> clock;
  bool shuffle = false;
  bool withhold = false;             // until a forced flush
  bool forgets_queued_work = false;  // when a kind is disabled, which CUPTI's documents leave open
  bool flush_on_another_thread = false;
  std::function<int(const std::string& function)> on_call;  // a result other than 0 fails the call

  // What it saw.
  std::set<CUpti_ActivityKind> enabled;
  bool subscribed = false;
  std::size_t dropped_count = 0;  // since it was last read
  std::size_t declined_count = 0;
  std::size_t most_lent_bytes = 0;
  std::set<const void*> distinct_buffers;
  int retained_context_count = 0;
  int forced_flushes_while_enabled = 0;
  std::vector<int> synchronized_devices;
  [[nodiscard]] std::size_t lent_buffer_count() const { return held_.size(); }

  // For the stand-in functions.
  int enter(const std::string& function) const { return on_call ? on_call(function) : 0; }
  void disable(CUpti_ActivityKind kind);
  void flush(bool forced);
  void synchronize(int device);
  static std::vector<std::uint64_t>& external_ids();  // this thread's stack
  static int& current_device();                       // this thread's, or -1
  std::mutex mutex;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  CUpti_ExternalCorrelationKind external_kind{};

 private:
  struct Packed {
    std::array<std::uint8_t, sizeof(KernelRecord)> bytes;
    std::size_t size;
  };
  struct Running {
    Packed record;
    std::uint32_t device;
    std::size_t end_offset;
    std::uint64_t end_ns;
  };
  struct Held {
    std::uint8_t* bytes = nullptr;
    std::size_t size = 0, valid_size = 0;
  };

  template <class Record>
  static Packed pack(const Record& record) {
    Packed packed{{}, sizeof record};
    std::memcpy(packed.bytes.data(), &record, sizeof record);
    return packed;
  }
  void add(const Packed& record, std::uint32_t device, std::size_t end_offset, std::uint64_t end_ns);
  void fill_buffers(bool forced);
  Held borrow();
  void hand_over();

  std::mutex delivery_mutex_;  // a flush waits for the worker
  std::vector<Packed> finished_;
  std::vector<Running> running_;
  std::vector<Held> held_;
  std::uint32_t correlation_ = 0;
};
