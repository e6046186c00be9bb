#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::handler_not_called {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  // Whatever else is not known, such a handler writes nothing.
  const bool is_certain = job.yields_nothing() || (job.result.unknown && !job.result.ending_key.empty());
  if (effective_handler(job.scenario) != Handler::uncalled || !is_certain) return std::nullopt;
  return Detection{
      "tensorboard_trace_handler is passed without being called, so each save builds a handler and throws it "
      "away",
      "profiler.handler"};
}

Remedies remedies(const Diagnosis& job) { return remedy::in_host_terms(job, {remedy::new_files}); }

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::error,
    .explanation =
        {.summary = "tensorboard_trace_handler is passed without being called.",
         .cause = "It is a factory that takes a folder and returns the handler. Passed bare, it is called "
                  "with the profiler as the folder, and the handler that it returns is thrown away.",
         .fix = "Pass on_trace_ready=tensorboard_trace_handler(folder)."},
    .detect = detect,
    .remedies = remedies,
    .messages = {{.text = "on_trace_ready=tensorboard_trace_handler", .unless_followed_by = "("},
                 {.text = "on_trace_ready=profiler.tensorboard_trace_handler", .unless_followed_by = "("},
                 {.text = "on_trace_ready=torch.profiler.tensorboard_trace_handler",
                  .unless_followed_by = "("}},
};

}  // namespace profsim::rules::handler_not_called
