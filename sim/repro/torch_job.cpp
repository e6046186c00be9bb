#include <fmt/core.h>

#include "repro/parts.hpp"

namespace profsim::repro {
namespace {

/// One line for each call that does something. A phase call only renames the batches after it.
std::vector<std::string> statements(const std::vector<Call>& calls) {
  constexpr std::string_view phase_prefix = "phase_";
  std::vector<std::string> lines;
  std::string_view phase = name(Phase::train);
  for (const Call call : calls) {
    if (call == Call::start || call == Call::step || call == Call::stop) {
      lines.push_back(fmt::format("profiler.{}()", name(call)));
    } else if (call == Call::batch) {
      lines.push_back(fmt::format(R"(run_batch("{}"))", phase));
    } else if (call == Call::key_averages) {
      lines.emplace_back("print(profiler.key_averages())");
    } else if (call == Call::export_chrome_trace) {
      lines.emplace_back(R"(profiler.export_chrome_trace(str(folder / f"export-{time.time_ns()}.json")))");
    } else if (call == Call::raise) {
      lines.emplace_back(R"(raise RuntimeError("injected failure"))");
    } else if (name(call).starts_with(phase_prefix)) {
      phase = name(call).substr(phase_prefix.size());
    } else {
      refuse(fmt::format("the call {}", name(call)));
    }
  }
  return lines;
}

/// How many times in a row the `length` lines at `first` occur.
std::size_t repeat_count(const std::vector<std::string>& lines, std::size_t first, std::size_t length) {
  std::size_t end = first + length;
  while (end < lines.size() && lines[end] == lines[end - length]) ++end;
  return (end - first) / length;
}

/// The calls, with each stretch that repeats folded into a loop.
std::string call_text(const std::vector<Call>& calls) {
  constexpr std::size_t longest_stretch = 4;
  const std::vector<std::string> lines = statements(calls);
  std::string text;
  for (std::size_t first = 0; first < lines.size();) {
    std::size_t length = 1;
    while (length <= longest_stretch && repeat_count(lines, first, length) < 3) ++length;
    if (length > longest_stretch) {
      text += lines[first++] + "\n";
      continue;
    }
    const std::size_t count = repeat_count(lines, first, length);
    text += fmt::format("for _ in range({}):\n", count);
    for (std::size_t index = first; index < first + length; ++index) text += "    " + lines[index] + "\n";
    first += count * length;
  }
  return text;
}

std::string step_text(std::int64_t every, std::string_view count) {
  if (every == 1) return "        profiler.step()\n";
  return fmt::format("        if {} % {} == 0:\n            profiler.step()\n", count, every);
}

std::string loop_text(const Scenario& scenario) {
  const LoopSpec& loop = scenario.loop;
  std::string text =
      loop.resume_step == 0 ? "" : fmt::format("    profiler.step_num = {}\n", loop.resume_step);
  text += fmt::format("    for index in range({}):\n", loop.steps.value_or(any_batch_count));
  if (loop.step_call == StepCall::before) text += step_text(loop.step_every, "index");
  if (const std::optional<BatchId>& stop = scenario.faults.stop_at) {
    text += fmt::format("        if run_batch(\"train\") == \"{}\":\n            break\n", stop->text());
  } else {
    text += "        run_batch(\"train\")\n";
  }
  if (loop.step_call == StepCall::after) text += step_text(loop.step_every, "(index + 1)");
  return text + call_text(loop.then);
}

}  // namespace

std::string torch_job(const Scenario& scenario, const Result& result) {
  const Arguments arguments = profiler_arguments(scenario, result);
  if (scenario.host == Host::script) {
    return call_lines("profiler = torch.profiler.profile", arguments) + call_text(scenario.script);
  }
  return call_lines("with torch.profiler.profile", arguments, " as profiler:") + loop_text(scenario);
}

}  // namespace profsim::repro
