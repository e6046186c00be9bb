#include "trace/chrome_trace.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "trace/json_text.hpp"
#include "trace/trace_header.hpp"

namespace profsim::recorder {
namespace {

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string_view category_of(GpuWork::Kind kind) {
  if (kind == GpuWork::Kind::kernel) return "kernel";
  return kind == GpuWork::Kind::copy ? "gpu_memcpy" : "gpu_memset";
}

class EventWriter {
 public:
  EventWriter(const Recording& recording, JsonText& text)
      : recording_(recording),
        gpus_(recording.platform->gpus),
        text_(text),
        base_ns_(base_time_ns(recording)),
        host_pid_(recording.platform->process_id),
        names_(recording.names.size()),
        kernel_names_(recording.names.size()) {
    // A GPU's pid is its number, which a process in a container can have too.
    if (host_pid_ < gpus_.size()) host_pid_ += 1'000'000;
    for (const GpuWork& work : recording.work) next_lane_tid_ = std::max(next_lane_tid_, work.stream + 1);
  }

  std::uint64_t write_all() {
    text_.put("  \"traceEvents\": [\n", R"({"ph":"M","name":"process_name","pid":)", host_pid_,
              R"(,"tid":0,"ts":)", time(recording_.start_ns), R"(,"args":{"name":"host"}})");
    label_process(host_pid_, "CPU", 0);
    for (std::uint32_t index = 0; index < recording_.steps.size(); ++index) write_step(index);
    for (const RangeSpan& range : recording_.ranges) write_range(range);
    for (const ApiCall& call : recording_.calls) write_call(call);
    for (const GpuWork& work : recording_.work) write_work(work);
    text_.put("\n  ]\n");
    return event_count_;
  }

 private:
  [[nodiscard]] Thousandths time(std::uint64_t time_ns) const {
    return {std::max(time_ns, base_ns_) - base_ns_};
  }

  std::string_view name_of(std::uint32_t index, bool kernel = false) {
    std::string& json = (kernel ? kernel_names_ : names_)[index];
    if (json.empty())
      json = json_string(kernel ? demangled(recording_.names[index]) : recording_.names[index]);
    return json;
  }

  void write_label(std::string_view kind, std::uint32_t pid, std::uint32_t tid, const std::string& argument) {
    ++event_count_;
    text_.put(",\n{\"ph\":\"M\",\"name\":\"", kind, R"(","pid":)", pid, R"(,"tid":)", tid, R"(,"ts":)",
              time(recording_.start_ns), R"(,"args":{)", argument, "}}");
  }

  void label_process(std::uint32_t pid, const std::string& label, std::uint32_t sort_index) {
    write_label("process_labels", pid, 0, "\"labels\":" + json_string(label));
    write_label("process_sort_index", pid, 0, "\"sort_index\":" + std::to_string(sort_index));
  }

  void label_track(std::uint32_t pid, std::uint32_t tid, std::uint32_t number, std::uint16_t lane = 0) {
    last_track_ = {pid, tid};
    if (!tracks_.insert(*last_track_).second) return;
    const bool gpu = pid != host_pid_;
    if (gpu && labelled_gpus_.insert(pid).second) {
      write_label("process_name", pid, 0,
                  "\"name\":" + json_string(pid < gpus_.size() ? gpus_[pid].name : "GPU"));
      label_process(pid, "GPU " + std::to_string(pid), pid + 1);
    }
    std::string name = (gpu ? "stream " : "thread ") + std::to_string(number);
    if (lane > 0) name += ", overlap " + std::to_string(lane);
    write_label("thread_name", pid, tid, "\"name\":" + json_string(name));
    write_label("thread_sort_index", pid, tid, "\"sort_index\":" + std::to_string(number));
  }

  std::uint32_t tid_of(const GpuWork& work) {
    if (work.lane == 0) return work.stream;
    const auto [known, fresh] = lane_tids_.try_emplace({work.device, work.stream, work.lane}, next_lane_tid_);
    if (fresh) label_track(work.device, next_lane_tid_++, work.stream, work.lane);
    return known->second;
  }

  // Holistic Trace Analysis drops work unless a host event shares its id, and the id that this work came with
  // may be another call's. So the work of one step that has no launch shares a marker at that step's start.
  std::uint32_t missing_launch_id(std::uint32_t step_index) {
    const auto [known, fresh] = missing_launch_ids_.try_emplace(step_index);
    if (!fresh) return known->second;
    const auto& calls = recording_.calls;
    do {
      ++last_spare_id_;
    } while (std::ranges::binary_search(calls, last_spare_id_, {}, &ApiCall::correlation));
    const std::uint64_t time_ns =
        step_index == no_step ? recording_.start_ns : recording_.steps[step_index].start_ns;
    begin_span("cuda_runtime", R"name("(launch not found)")name", host_pid_, recording_.step_thread, time_ns,
               time_ns, external_id_of_step(step_index));
    text_.put(R"(,"correlation":)", last_spare_id_, "}}");
    write_flow(R"("s")", last_spare_id_, host_pid_, recording_.step_thread, time_ns);
    return known->second = last_spare_id_;
  }

  // Leaves the event's `args` open.
  void begin_span(std::string_view category, std::string_view name, std::uint32_t pid, std::uint32_t tid,
                  std::uint64_t start_ns, std::uint64_t end_ns, std::uint32_t external_id) {
    if (last_track_ != std::pair(pid, tid)) label_track(pid, tid, tid);
    ++event_count_;
    text_.put(",\n{\"ph\":\"X\",\"cat\":\"", category, R"(","name":)", name, R"(,"pid":)", pid, R"(,"tid":)",
              tid, R"(,"ts":)", time(start_ns), R"(,"dur":)", Thousandths{end_ns - start_ns},
              R"(,"args":{"External id":)", external_id);
  }

  void write_flow(std::string_view phase, std::uint32_t id, std::uint32_t pid, std::uint32_t tid,
                  std::uint64_t time_ns) {
    ++event_count_;
    text_.put(",\n{\"ph\":", phase, R"(,"cat":"ac2g","name":"ac2g","id":)", id, R"(,"pid":)", pid,
              R"(,"tid":)", tid, R"(,"ts":)", time(time_ns), "}");
  }

  void write_step(std::uint32_t index) {
    const StepSpan& step = recording_.steps[index];
    begin_span("user_annotation", "\"ProfilerStep#" + std::to_string(step.number) + '"', host_pid_,
               recording_.step_thread, step.start_ns, step.end_ns, external_id_of_step(index));
    text_.put("}}");
  }

  void write_range(const RangeSpan& range) {
    begin_span("user_annotation", name_of(range.name_index), host_pid_, range.thread, range.start_ns,
               range.end_ns, range.external_id);
    if (range.cut) text_.put(R"(,"cut":true)");
    text_.put("}}");
  }

  void write_call(const ApiCall& call) {
    begin_span(call.driver ? "cuda_driver" : "cuda_runtime", name_of(call.name_index), host_pid_, call.thread,
               call.start_ns, call.end_ns, call.external_id);
    text_.put(R"(,"cbid":)", call.callback_id, R"(,"correlation":)", call.correlation, "}}");
    if (call.has_work) write_flow(R"("s")", call.correlation, host_pid_, call.thread, call.start_ns);
  }

  void write_work(const GpuWork& work) {
    const bool kernel = work.kind == GpuWork::Kind::kernel;
    const std::uint32_t correlation = work.has_launch ? work.correlation : missing_launch_id(work.step_index);
    const std::uint32_t tid = tid_of(work);
    begin_span(category_of(work.kind), name_of(work.name_index, kernel), work.device, tid, work.start_ns,
               work.end_ns, work.external_id);
    text_.put(R"(,"device":)", work.device, R"(,"context":)", work.context, R"(,"stream":)", work.stream,
              R"(,"correlation":)", correlation);
    if (work.step_index != no_step) text_.put(R"(,"step":)", recording_.steps[work.step_index].number);
    if (work.graph != 0) text_.put(R"(,"graph id":)", work.graph);
    if (work.clipped_ns > 0) text_.put(R"(,"clipped ns":)", work.clipped_ns);
    if (kernel) {
      write_launch_shape(work);
    } else {
      text_.put(R"(,"bytes":)", work.bytes);
      const std::uint64_t duration_ns = work.end_ns + work.clipped_ns - work.start_ns;
      if (duration_ns > 0)
        text_.put(",\"memory bandwidth (GB/s)\":", Thousandths{work.bytes * 1000 / duration_ns});
    }
    text_.put("}}");
    write_flow(R"("f","bp":"e")", correlation, work.device, tid, work.start_ns);
  }

  void write_launch_shape(const GpuWork& kernel) {
    const auto& grid = kernel.grid;
    const auto& block = kernel.block;
    text_.put(R"(,"registers per thread":)", kernel.register_count, R"(,"shared memory":)", kernel.bytes,
              R"(,"grid":[)", grid[0], ",", grid[1], ",", grid[2], R"(],"block":[)", block[0], ",", block[1],
              ",", block[2], "]");
    if (kernel.device < gpus_.size() && gpus_[kernel.device].multiprocessor_count > 0) {
      const std::uint64_t block_count = std::uint64_t{grid[0]} * grid[1] * grid[2];
      text_.put(R"(,"blocks per SM":)",
                Thousandths{block_count * 1000 / gpus_[kernel.device].multiprocessor_count});
    }
    if (kernel.occupancy_percent >= 0)
      text_.put(R"(,"est. achieved occupancy %":)", kernel.occupancy_percent);
  }

  const Recording& recording_;
  const std::vector<GpuProperties>& gpus_;
  JsonText& text_;
  const std::uint64_t base_ns_;
  std::uint32_t host_pid_;
  std::vector<std::string> names_, kernel_names_;  // as JSON, once used
  std::set<std::pair<std::uint32_t, std::uint32_t>> tracks_;
  std::set<std::uint32_t> labelled_gpus_;
  std::optional<std::pair<std::uint32_t, std::uint32_t>> last_track_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint16_t>, std::uint32_t> lane_tids_;
  std::uint32_t next_lane_tid_ = 1'000'000;                    // above every stream's id
  std::map<std::uint32_t, std::uint32_t> missing_launch_ids_;  // by step index
  std::uint32_t last_spare_id_ = 2'000'000'000;                // fits a signed 32-bit column
  std::uint64_t event_count_ = 1;
};

}  // namespace

std::uint64_t write_chrome_trace(const Recording& recording, const TraceLabel& label, Output& output) {
  JsonText text(output);
  write_trace_header(recording, label, text);
  const std::uint64_t event_count = EventWriter(recording, text).write_all();
  text.put("}\n");
  text.flush();
  return event_count;
}

}  // namespace profsim::recorder
