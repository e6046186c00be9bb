#include "query/suggest.hpp"

#include <memory>

#include "cli/job_flags.hpp"
#include "document/emit.hpp"
#include "report/query_report.hpp"

namespace profsim {
namespace {

struct SuggestFlags {
  JobFlags job;
  std::string wanted;
  std::string format;
};

Verdict run_suggest(const SuggestFlags& flags) {
  const Job job = flags.job.load();
  const Suggestion suggestion = suggest(job, flags.wanted);
  print(flags.format == "json" ? to_json(suggestion_tree(suggestion)) + "\n"
                               : suggestion_text(job, suggestion, output_palette()));
  return suggestion.verdict();
}

const Subcommand suggest_command(
    "suggest", "Print a schedule, in the trainer's own keys, that captures the batches you want",
    [](Flags& flags) {
      const auto values = std::make_shared<SuggestFlags>();
      values->job.declare(flags);
      flags.option("--want", values->wanted,
                   "Batches such as train:500-502, or steps of the log such as step:500-502", true);
      flags.format(values->format, {"text", "json"});
      return Subcommand::Run([values] { return run_suggest(*values); });
    });

}  // namespace
}  // namespace profsim
