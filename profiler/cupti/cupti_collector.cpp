#include <cupti_activity.h>
#include <cupti_version.h>

#include <array>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <thread>

#include "buffer_exchange.hpp"
#include "buffer_parser.hpp"
#include "cupti_clock.hpp"
#include "cupti_error.hpp"
#include "driver.hpp"
#include "other_tools.hpp"
#include "profsim/profiler.h"
#include "profsim/profiler.hpp"
#include "recorder/collector.hpp"

namespace profsim::recorder {
namespace {

// Enabled in this order and disabled in reverse, so that any work that is recorded has its launch.
constexpr std::array activity_kinds{CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
                                    CUPTI_ACTIVITY_KIND_RUNTIME,
                                    CUPTI_ACTIVITY_KIND_DRIVER,
                                    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    CUPTI_ACTIVITY_KIND_MEMCPY,
                                    CUPTI_ACTIVITY_KIND_MEMCPY2,
                                    CUPTI_ACTIVITY_KIND_MEMSET};

/// This process's one use of CUPTI.
class Claim {
 public:
  explicit Claim(std::size_t buffer_bytes) {
    constexpr std::uint32_t cuda_12_9 = 27;  // before it, declining a request for a buffer can crash CUPTI
    constexpr std::uint32_t cuda_13_0_0 = 130000;
    std::uint32_t version = 0;
    check_cupti(cuptiGetVersion(&version), "cuptiGetVersion");
    require_no_other_tool();
    if (!BufferExchange::instance().claim(buffer_bytes, version >= cuda_12_9)) {
      throw std::runtime_error("another profiler in this process is using CUPTI; stop it first");
    }
    // Not a Problem, which would make `stop` fail a job that came to no harm.
    if (version == cuda_13_0_0) {
      std::fputs(
          "profsim: warning: the CUPTI library of CUDA 13.0.0 can deadlock or crash whenever a recording "
          "ends. "
          "Use the one from CUDA 13.0 Update 1 or later.\n",
          stderr);
    }
  }
  // No cuptiFinalize: it races with other threads, and breaks CUDA graphs on some versions.
  ~Claim() { BufferExchange::instance().release(); }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
};

class CuptiCollector final : public Collector {
 public:
  explicit CuptiCollector(std::size_t memory_cap_bytes)
      : buffer_bytes_(memory_cap_bytes / 4), claim_(buffer_bytes_) {
    check_cupti(cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "cuptiSetThreadIdType");
  }
  ~CuptiCollector() override { abandon(); }

  [[nodiscard]] std::shared_ptr<Clock> clock() const override { return clock_; }
  [[nodiscard]] Platform platform() const override {
    return {Collector::platform().process_id, driver_.gpus()};
  }
  [[nodiscard]] std::size_t buffer_bytes() const override { return buffer_bytes_; }

  void prepare() override {
    or_abandon([&] {
      clock_->reclaim();
      BufferExchange::register_callbacks();
      collecting_ = true;
      for (; enabled_count_ < activity_kinds.size(); ++enabled_count_) {
        check_cupti(cuptiActivityEnable(activity_kinds[enabled_count_]), "cuptiActivityEnable");
      }
    });
  }

  void start(const std::shared_ptr<RecordLog>& log) override {
    or_abandon([&] {
      driver_.synchronize();
      // A forced flush would cut off other threads' records. What this one withholds is left out by its time.
      flush(0);
      take_dropped_count();  // the warm-up's
      parser_ = std::make_shared<BufferParser>(log, driver_.gpus());
      BufferExchange::instance().set_parser(parser_);
    });
  }

  void enter_step(std::uint32_t step_index) noexcept override {
    leave_step();
    // Without an id, a launch is placed by the time of its call, which gives the same step.
    if (cuptiActivityPushExternalCorrelationId(step_id_kind, parser_->step_id(step_index)) == CUPTI_SUCCESS) {
      pushing_thread_ = std::this_thread::get_id();
    }
  }

  void stop() override {
    leave_step();
    // CUPTI does not say what becomes of work that is still queued when its kind is disabled.
    try {
      driver_.synchronize();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the second wait reports it
    }
    // The second wait covers whatever other threads launched during the first.
    or_warn([&] { check_cupti(disable_kinds(), "cuptiActivityDisable"); });
    // After a kernel has crashed, waiting fails, and the trace is wanted most.
    or_warn([&] { driver_.synchronize(); });
    or_abandon([&] { flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
    or_warn([&] { check_for_another_client(); });
    or_warn([&] { parser_->log().count_dropped(take_dropped_count()); });
    collecting_ = false;
    abandon();
  }

 private:
  static void flush(std::uint32_t flag) { check_cupti(cuptiActivityFlushAll(flag), "cuptiActivityFlushAll"); }

  // Whether Kineto is recording shows only by its buffers and its clock.
  void check_for_another_client() const {
    if (!BufferExchange::instance().saw_another_client() && !clock_->was_replaced()) return;
    throw std::runtime_error(
        "another profiler in this process, such as PyTorch's, used CUPTI at the same time, so "
        "each has lost records to the other; run only one at a time");
  }

  static std::size_t take_dropped_count() {
    std::size_t count = 0;
    check_cupti(cuptiActivityGetNumDroppedRecords(nullptr, 0, &count), "cuptiActivityGetNumDroppedRecords");
    return count;
  }

  // CUPTI keeps a stack of ids for each thread, so only the thread that pushed can pop.
  void leave_step() noexcept {
    const auto thread = std::exchange(pushing_thread_, std::nullopt);
    if (!thread) return;
    std::uint64_t id = 0;
    if (thread != std::this_thread::get_id() ||
        cuptiActivityPopExternalCorrelationId(step_id_kind, &id) != CUPTI_SUCCESS) {
      parser_->disown_step_ids();
    }
  }

  CUptiResult disable_kinds() noexcept {
    CUptiResult failure = CUPTI_SUCCESS;
    while (enabled_count_ > 0) {
      const CUptiResult result = cuptiActivityDisable(activity_kinds[--enabled_count_]);
      if (result != CUPTI_SUCCESS) failure = result;
    }
    return failure;
  }

  // Goes back to the state before `prepare`, from any other.
  void abandon() noexcept {
    leave_step();
    disable_kinds();
    BufferExchange::instance().set_parser(nullptr);
    parser_.reset();
    if (std::exchange(collecting_, false)) cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  }

  template <class Action>
  void or_abandon(Action action) {
    try {
      action();
    } catch (const std::exception&) {
      abandon();
      throw;
    }
  }

  template <class Action>
  void or_warn(Action action) noexcept {
    try {
      action();
    } catch (const std::exception& error) {
      parser_->log().warn(error.what());
    }
  }

  const Driver driver_;
  const std::size_t buffer_bytes_;
  const Claim claim_;
  const std::shared_ptr<CuptiClock> clock_ = std::make_shared<CuptiClock>();
  std::shared_ptr<BufferParser> parser_;
  std::optional<std::thread::id> pushing_thread_;
  std::size_t enabled_count_ = 0;
  bool collecting_ = false;  // CUPTI may hold buffers of ours
};

}  // namespace
}  // namespace profsim::recorder

const profsim::Backend& profsim::cupti_backend() {
  static const Backend backend{[](std::size_t memory_cap_bytes) {
    return std::make_unique<recorder::CuptiCollector>(memory_cap_bytes);
  }};
  return backend;
}

const profsim_backend* profsim_cupti_backend() { return &profsim::cupti_backend(); }
