#include "buffer_parser.hpp"

#include <array>
#include <string>

#include "call_names.hpp"
#include "occupancy.hpp"

// Later versions of these structs only add fields, so Kernel9 and Memcpy5 read the records of CUDA 12 and 13.

namespace profsim::recorder {
namespace {

template <class Record>
const Record& view_as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

// Work that was still running at the flush has no end, and work that could not be timed has no start.
bool has_times(const auto& record) { return record.start != 0 && record.end >= record.start; }

const char* copy_kind_name(std::size_t kind) {
  constexpr std::array names{"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                             "AtoD",    "DtoA", "DtoD", "HtoH", "PtoP"};
  return names[kind < names.size() ? kind : 0];
}

const char* memory_kind_name(std::size_t kind) {
  constexpr std::array names{"Unknown", "Pageable", "Pinned",        "Device",
                             "Array",   "Managed",  "Device Static", "Managed Static"};
  return names[kind < names.size() ? kind : 0];
}

}  // namespace

void BufferParser::disown_step_ids() {
  // One count for the process, since a stuck id outlives its profiler.
  static std::atomic<std::uint32_t> last_series;
  series_ = ++last_series;
}

void BufferParser::parse(std::uint8_t* bytes, std::size_t valid_size) const noexcept {
  if (valid_size == 0) return;
  CUpti_Activity* record = nullptr;
  CUptiResult result = CUPTI_SUCCESS;
  while ((result = cuptiActivityGetNextRecord(bytes, valid_size, &record)) == CUPTI_SUCCESS) {
    try {
      read(*record);
    } catch (...) {
      log_->count_dropped(1);
    }
  }
  if (result == CUPTI_ERROR_MAX_LIMIT_REACHED) return;
  log_->count_incomplete();
  log_->warn("a buffer held a record that CUPTI could not read, and any records after it are lost");
}

void BufferParser::read(const CUpti_Activity& record) const {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER: return read_call(view_as<CUpti_ActivityAPI>(record));
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return read_kernel(view_as<CUpti_ActivityKernel9>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return read_copy(view_as<CUpti_ActivityMemcpy5>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return read_copy(view_as<CUpti_ActivityMemcpyPtoP4>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET: return read_memset(view_as<CUpti_ActivityMemset4>(record));
    case CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION: {
      const auto& link = view_as<CUpti_ActivityExternalCorrelation>(record);
      if (link.externalKind != step_id_kind || link.externalId >> 32 != series_) return;
      return log_->add(StepTag{link.correlationId, static_cast<std::uint32_t>(link.externalId)});
    }
    default: return;
  }
}

void BufferParser::read_call(const CUpti_ActivityAPI& record) const {
  const bool driver = record.kind == CUPTI_ACTIVITY_KIND_DRIVER;
  const CallName known = call_name(driver, record.cbid);
  if (known.noise) return;
  // Another thread may be inside a call at the flush. That is cut at the window's end, like any that outlasts
  // it.
  const bool under_way = record.start != 0 && record.end == 0;
  if (!under_way && !has_times(record)) return log_->count_incomplete(record.start);
  log_->add(ApiCall{.start_ns = record.start,
                    .end_ns = under_way ? UINT64_MAX : record.end,
                    .thread = record.threadId,
                    .correlation = record.correlationId,
                    .callback_id = record.cbid,
                    .role = known.role,
                    .driver = driver},
            known.name);
}

void BufferParser::read_kernel(const CUpti_ActivityKernel9& record) const {
  const auto extent = [](std::int32_t size) { return static_cast<std::uint32_t>(size); };
  const auto threads = [](std::int32_t count) { return static_cast<std::uint16_t>(count); };
  GpuWork work{.bytes = std::uint64_t{extent(record.staticSharedMemory)} + extent(record.dynamicSharedMemory),
               .grid = {extent(record.gridX), extent(record.gridY), extent(record.gridZ)},
               .block = {threads(record.blockX), threads(record.blockY), threads(record.blockZ)},
               .register_count = record.registersPerThread,
               .kind = GpuWork::Kind::kernel};
  if (record.deviceId < gpus_.size())
    work.occupancy_percent = estimate_occupancy(gpus_[record.deviceId], record);
  add_work(record, work, record.name != nullptr ? record.name : "(unnamed kernel)");
}

template <class Record>
void BufferParser::read_copy(const Record& record) const {
  GpuWork work{.bytes = record.bytes, .kind = GpuWork::Kind::copy};
  if constexpr (requires { record.runtimeCorrelationId; })
    work.runtime_correlation = record.runtimeCorrelationId;
  add_work(record, work,
           std::string("Memcpy ") + copy_kind_name(record.copyKind) + " (" +
               memory_kind_name(record.srcKind) + " -> " + memory_kind_name(record.dstKind) + ")");
}

void BufferParser::read_memset(const CUpti_ActivityMemset4& record) const {
  add_work(record, {.bytes = record.bytes, .kind = GpuWork::Kind::memset},
           std::string("Memset (") + memory_kind_name(record.memoryKind) + ")");
}

template <class Record>
void BufferParser::add_work(const Record& record, GpuWork work, std::string_view name) const {
  if (!has_times(record)) return log_->count_incomplete(record.start);
  work.start_ns = record.start;
  work.end_ns = record.end;
  work.device = record.deviceId;
  work.context = record.contextId;
  work.stream = record.streamId;
  work.correlation = record.correlationId;
  work.graph = record.graphId;
  log_->add(work, name);
}

}  // namespace profsim::recorder
