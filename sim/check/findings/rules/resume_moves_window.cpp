#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::resume_moves_window {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const Scenario& scenario = job.scenario;
  if (profiler_model(scenario).counting.resumes_count || !schedule_options(scenario) ||
      !job.profiles_known_batches())
    return std::nullopt;
  const Reason fault = job.ask_host(&Advice::how_resume_moves_window);
  if (fault.text.empty()) return std::nullopt;
  return Detection{fault.text, fault.key};
}

Remedies remedies(const Diagnosis& /*job*/) { return remedy::window_moves({remedy::from_resume}); }

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation =
        {.summary = "Resuming from this checkpoint moves the capture, or takes part of it.",
         .cause =
             "torchtitan, like any loop that sets step_num after start(), runs the first step after a resume "
             "under step 0's action, which costs that step its capture or the next its warm-up. Megatron-LM "
             "counts --profile-step-start from the resume, although its help calls it a global step.",
         .fix = "Move the window. 'profsim sweep' tries every checkpoint."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::resume_moves_window
