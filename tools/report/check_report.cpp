#include "report/check_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "report/escape.hpp"
#include "report/timeline.hpp"

namespace profsim {
namespace {

constexpr std::size_t most_traces_shown = 8;

std::string heading(const Job& job, const Palette& palette) {
  const Scenario& scenario = job.scenario;
  const std::string lightning =
      scenario.host == Host::lightning ? ", Lightning " + scenario.stack.lightning.text() : "";
  return palette.paint(Ink::bold, printable(job.document.position.file())) + "\n" +
         wrapped("  ",
                 fmt::format("{}{} host, {} policy, torch {}{}",
                             scenario.name.empty() ? "" : scenario.name + ": ", name(scenario.host),
                             name(scenario.profiler.policy), scenario.stack.torch.text(), lightning),
                 2);
}

std::string from_to(std::int64_t first, std::int64_t last) {
  return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

std::string labels_of(const Trace& trace) {
  std::vector<std::string> runs;
  for (const StepRun& run : trace.steps) {
    runs.push_back(runs.size() < 4 ? from_to(run.first_step, run.first_step + run.count - 1) : "...");
    if (runs.size() > 4) break;
  }
  return runs.empty() ? "" : "  ProfilerStep#" + joined(runs, ",");
}

std::string places_of(const Trace& trace) {
  const Place& first = *trace.first_place;
  const Place& last = *trace.last_place;
  if (first.epoch == last.epoch && trace.batches.spans.size() == 1 &&
      last.batch_index - first.batch_index + 1 == trace.batches.batch_count) {
    return fmt::format("epoch {}, batch {}, optimizer step {}", first.epoch,
                       from_to(first.batch_index, last.batch_index),
                       from_to(first.optimizer_step, last.optimizer_step));
  }
  return fmt::format("from epoch {}, batch {} to epoch {}, batch {}; optimizer step {}", first.epoch,
                     first.batch_index, last.epoch, last.batch_index,
                     from_to(first.optimizer_step, last.optimizer_step));
}

std::string traces_section(const Result& result, const Palette& palette) {
  std::string text = fmt::format("{}  {}{}\n", palette.paint(Ink::bold, "Traces"),
                                 result.trace_count == 0 ? "none" : grouped(result.trace_count),
                                 result.unknown ? " so far" : "");
  for (std::size_t index = 0; index < std::min(result.traces.size(), most_traces_shown); ++index) {
    const Trace& trace = result.traces[index];
    text += wrapped(fmt::format("  {}. ", index + 1),
                    trace.batches.text() + labels_of(trace) + (trace.partial ? "  (partial)" : ""), 5);
    if (trace.first_place && trace.last_place) text += wrapped("     ", places_of(trace), 5);
  }
  const std::int64_t hidden_count = result.trace_count - static_cast<std::int64_t>(most_traces_shown);
  if (hidden_count > 0) text += fmt::format("  and {} more\n", grouped(hidden_count));
  return text;
}

std::string facts_section(const Result& result, const Palette& palette) {
  const auto line = [&palette](std::string_view title, const std::string& value) {
    return wrapped(palette.paint(Ink::bold, title) + "  ", value, 2);
  };
  std::string text = result.summary ? line("Summary", result.summary->text()) : "";
  std::vector<std::string_view> warnings;
  for (const StackWarning warning : all_of<StackWarning>) {
    if (result.warnings[warning]) warnings.push_back(name(warning));
  }
  if (!warnings.empty()) text += line("The stack warns", joined(warnings));
  if (result.failure) text += line("The job ends with", std::string(name(result.failure->error)));
  return text;
}

std::string shell_word(const std::string& word) {
  if (word.find_first_of(" \"'[]{}$`\\;&|<>()*?!#~") == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string finding_text(const Finding& finding, const Findings& findings, const Palette& palette) {
  const auto label = [&palette](const Finding& of) {
    return palette.paint(of.level == Level::error ? Ink::red : Ink::yellow,
                         fmt::format("{}[{}]", name(of.level), name(of.code)));
  };
  std::string text = "\n" + wrapped(label(finding) + ": ", finding.message, 2);
  text += fmt::format("  --> {}\n", printable(finding.position.text()));
  for (const Finding& effect : findings) {
    if (effect.caused_by == finding.code) text += wrapped("  so " + label(effect) + ": ", effect.message, 4);
  }
  text += wrapped("  " + palette.paint(Ink::cyan, "help") + ": ", finding.help, 4);
  for (const std::string& setting : finding.fix) text += wrapped("    --set ", shell_word(setting), 6);
  return text;
}

std::string closing_line(const Check& check, const Palette& palette) {
  const auto errors = std::ranges::count(check.findings, Level::error, &Finding::level);
  const std::int64_t warnings = std::ssize(check.findings) - errors;
  const std::string counts = counted(errors, "error") + ", " + counted(warnings, "warning");
  if (check.result.unknown) {
    return wrapped(palette.paint(Ink::yellow, "cannot tell") + ": ", describe(*check.result.unknown), 2) +
           (check.findings.empty() ? "" : counts + " so far\n");
  }
  return (check.findings.empty() ? palette.paint(Ink::green, "Nothing wrong.") : counts) + "\n";
}

}  // namespace

std::string check_text(const Job& job, const Check& check, const Palette& palette) {
  const Result& result = check.result;
  std::string text = heading(job, palette);
  if (result.batch_count() > 0 || !result.unknown) {
    text += "\n" + draw_timeline(result, palette) + traces_section(result, palette) +
            facts_section(result, palette);
  }
  for (const Finding& finding : check.findings) {
    if (!finding.caused_by) text += finding_text(finding, check.findings, palette);
  }
  text += "\n";
  for (const std::string& note : check.notes) text += wrapped("note: ", note, 2);
  return text + closing_line(check, palette);
}

std::string check_annotations(const Job& job, const Check& check) {
  std::string text;
  for (const Finding& finding : check.findings) {
    if (finding.caused_by) continue;
    std::string message = finding.message;
    Level level = finding.level;
    for (const Finding& effect : check.findings) {
      if (effect.caused_by != finding.code) continue;
      message += fmt::format("\nso {}: {}", name(effect.code), effect.message);
      level = std::max(level, effect.level);
    }
    text += github_annotation(name(level), finding.position, name(finding.code),
                              message + "\nhelp: " + finding.help);
  }
  if (const std::optional<Unknown>& unknown = check.result.unknown) {
    text += github_annotation("error", position_of(job.document, unknown->key), "cannot tell",
                              describe(*unknown));
  }
  return text;
}

}  // namespace profsim
