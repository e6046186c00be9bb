#include <fmt/core.h>

#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

/// "a trace (train:2-3)", or "4 traces (the first: train:2-3)".
std::string naming(const Tally& tally, std::string_view noun) {
  const std::string batches = tally.first.batches.text();
  return tally.count == 1 ? fmt::format("a {} ({})", noun, batches)
                          : fmt::format("{} (the first: {})", counted(tally.count, noun), batches);
}

std::string_view why_short(const Scenario& scenario, const Trace& trace) {
  if (trace.cut_by_stop) return "the run ends, or is interrupted, inside the window";
  if (uses_lightning_wrapper(scenario)) {
    return "Lightning's phases share one profiler, and each starts under the action that the last one left";
  }
  if (first_schedule_step(scenario) != 0) return "the run resumes inside the window";
  if (scenario.loop.step_call == StepCall::before || scenario.host == Host::megatron)
    return "step() comes before the batch, so step 0 holds none";
  return "some of the window's steps hold no batch, or the window is cut by a fault";
}

std::string_view why_long(const Scenario& scenario, const Trace& trace) {
  if (uses_lightning_wrapper(scenario)) {
    return trace.batches.mixes_phases()
               ? "Lightning keeps recording while another phase's count runs"
               : "the window opens early, under the action that the phase before it left";
  }
  if (first_schedule_step(scenario) != 0)
    return "the first batch after the resume runs under step 0's action";
  return "step() is not called after every batch";
}

void diagnose_sizes(Diagnosis& diagnosis) {
  const Result& result = diagnosis.result;
  const Scenario& scenario = diagnosis.scenario;
  if (result.mixed_traces) {
    diagnosis.add(Code::mixed_phases, Level::warning,
                  fmt::format("phases are mixed in {}: the phase changes while the window is open",
                              naming(result.mixed_traces, "trace")),
                  "profiler.schedule", {Code::records_everything});
  }
  if (result.empty_traces && !diagnosis.has(Code::no_trace)) {
    diagnosis.add(
        Code::empty_trace, Level::warning,
        fmt::format("there is no batch in {}: a window opens, and the profiler stops or moves on before a "
                    "batch runs in it",
                    counted(result.empty_traces.count, "trace")),
        "profiler.schedule", {Code::records_everything});
  }
  const auto add_size = [&](Code code, const Tally& tally, std::string_view comparison,
                            std::string_view why) {
    if (!tally) return;
    diagnosis.add(
        code, Level::warning,
        fmt::format("{} than the {} that active asks for went into {}: {}", comparison,
                    counted(*window_batch_count(scenario), "batch", "batches"), naming(tally, "trace"),
                    diagnosis.has(Code::records_everything) ? "the schedule is no longer followed" : why),
        "profiler.schedule.active", {Code::records_everything, Code::mixed_phases});
  };
  add_size(Code::short_trace, result.short_traces, "fewer", why_short(scenario, result.short_traces.first));
  add_size(Code::long_trace, result.long_traces, "more", why_long(scenario, result.long_traces.first));
}

void diagnose_losses(Diagnosis& diagnosis) {
  const Result& result = diagnosis.result;
  if (result.overwritten) {
    diagnosis.add(
        Code::trace_overwritten, Level::warning,
        fmt::format(
            "{}, which loses {}",
            diagnosis.scenario.host == Host::torchtitan
                ? "the last step() opens a window, which stop() saves under the same name as the one before"
            : diagnosis.scenario.accelerate.blocks > 1 ? "every block is exported to one path"
                                                       : "the handler writes every cycle to one path",
            naming(result.overwritten, "trace")),
        "profiler.handler", {Code::no_trace});
  }
  const auto add_loss = [&](const Tally& tally, std::string_view why, std::string key,
                            std::initializer_list<Code> causes) {
    if (!tally || diagnosis.has(Code::recording_lost)) return;
    diagnosis.add(Code::recording_lost, Level::warning,
                  fmt::format("no file gets {}: {}", naming(tally, "recording"), why), std::move(key),
                  causes);
  };
  add_loss(result.dropped_by_schedule, "PyTorch discards a recording that leaves RECORD without saving",
           "profiler.schedule", {Code::incorrect_schedule, Code::no_trace});
  add_loss(result.left_open, "the job ends with the profiler still recording", "profiler", {Code::no_trace});
  add_loss(result.lost_to_fault, "the device or the write fails", "faults", {Code::no_trace});
  if (result.trace_count > 0 && !result.failure && !result.unknown) {
    add_loss(result.never_written, "no handler saves each cycle, and an export writes only the last",
             "profiler.handler", {Code::no_trace});
  }
}

void diagnose_summary(Diagnosis& diagnosis) {
  const Result& result = diagnosis.result;
  if (!result.summary || result.summary->batch_count >= result.recorded_before_summary) return;
  // Lightning prints its table unasked, so it only matters when it is the sole output.
  if (diagnosis.scenario.host == Host::lightning && effective_handler(diagnosis.scenario) != Handler::none)
    return;
  diagnosis.add(
      Code::summary_is_partial, Level::warning,
      fmt::format("the summary covers {} of the {} recorded: it holds only the last cycle, once that has "
                  "stopped",
                  result.summary->empty() ? "none" : "only " + result.summary->text(),
                  counted(result.recorded_before_summary, "batch", "batches")),
      "profiler.acc_events");
}

}  // namespace

void diagnose_traces(Diagnosis& diagnosis) {
  diagnose_sizes(diagnosis);
  diagnose_losses(diagnosis);
  diagnose_summary(diagnosis);
}

}  // namespace profsim
