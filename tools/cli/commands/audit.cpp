#include "audit/audit.hpp"

#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "report/commands/audit_report.hpp"

namespace profsim {
namespace {

struct AuditFlags {
  std::string folder;
  std::vector<std::string> against;
  std::vector<std::string> settings;
  std::string format;
  bool strict = false;
};

Verdict run_audit(const AuditFlags& flags) {
  if (flags.against.empty() && !flags.settings.empty())
    throw InputError("--set describes a job, so name that job with --against");
  // The job first, so that a slip in it does not wait for gigabytes to be read.
  const std::optional<Job> job = flags.against.empty()
                                     ? std::nullopt
                                     : std::optional(load_job_files(flags.against, flags.settings, std::cin));
  Audit audit = audit_folder(flags.folder);
  if (job) compare_with_prediction(audit, *job);
  print(flags.format == "json" ? audit_json(audit) : audit_text(audit, output_palette()));
  return audit.verdict(flags.strict);
}

const Subcommand audit_command(
    "audit", Task::study_a_run, "Say what a folder of traces holds, and whether any are missing",
    [](Flags& flags) {
      const auto values = std::make_shared<AuditFlags>();
      flags.positional("DIR", values->folder,
                       "A folder to search for .json and .json.gz traces, or one trace");
      flags.option("--against FILE", values->against,
                   "Compare with the prediction for this script or config. Repeat it for an overlay");
      flags.option("--set KEY=VALUE", values->settings, "Give a fact about that job, as in data.train=100");
      flags.flag("--strict", values->strict, "Fail on warnings too");
      flags.format(values->format, {"text", "json"});
      return Subcommand::Run([values] { return run_audit(*values); });
    });

}  // namespace
}  // namespace profsim
