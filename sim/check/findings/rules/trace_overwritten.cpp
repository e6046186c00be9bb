#include <fmt/format.h>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"

namespace profsim::rules::trace_overwritten {
namespace {

std::string why_overwritten(const Diagnosis& job) {
  const Reason own = job.ask_host(&Advice::why_trace_is_overwritten);
  return own.text.empty() ? "the handler writes every cycle to one path" : own.text;
}

std::optional<Detection> detect(const Diagnosis& job) {
  if (!job.result.overwritten) return std::nullopt;
  return Detection{
      fmt::format("{}, which loses {}", why_overwritten(job), naming(job.result.overwritten, "trace")),
      "profiler.handler"};
}

Remedies remedies(const Diagnosis& job) {
  return remedy::in_host_terms(job, {remedy::file_for_each_window(job.scenario)});
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "A later cycle's trace replaces an earlier one.",
                    .cause = "The handler exports to one fixed path.",
                    .fix =
                        "Put the step number in the file's name, or use tensorboard_trace_handler(folder)."},
    .detect = detect,
    .causes = {{Code::no_trace}},
    .remedies = remedies,
};

}  // namespace profsim::rules::trace_overwritten
