#include "repro/repro.hpp"

#include <iostream>
#include <memory>

#include "cli/job_flags.hpp"
#include "document/emit.hpp"

namespace profsim {
namespace {

struct ReproFlags {
  JobFlags job;
  std::string format;
  bool guard = false;
};

void print_json_field(std::string_view key, std::string_view text) {
  Node node = Node::map();
  node.set(key, Node::string(text));
  print(to_json(node) + "\n");
}

Verdict print_script(const Job& job, const ReproFlags& flags) {
  const bool json = flags.format == "json";
  try {
    const std::string script = repro::script_for(job.scenario, check(job), flags.guard);
    json ? print_json_field("script", script) : print(script);
    return Verdict::passed;
  } catch (const repro::CannotExpress& error) {
    if (json) print_json_field("cannot_express", error.what());
    print_error(error.what());
    return Verdict::cannot_tell;
  }
}

Verdict run_repro(const ReproFlags& flags) {
  if (flags.format != "json" || flags.job.files.size() > 1) {
    return print_script(flags.job.load(), flags);
  }
  Verdict verdict = Verdict::passed;
  for (const Source& source : read_sources(flags.job.files.front(), std::cin)) {
    try {
      verdict =
          worst(verdict, print_script(load_job({source}, flags.job.settings, flags.job.launch()), flags));
    } catch (const BadInput& error) {
      if (!source.is_line) throw;
      print_json_field("input_error", error.what());
      print_error(error.what());
      verdict = Verdict::bad_input;
    }
  }
  return verdict;
}

const Subcommand repro_command("repro", Task::study_a_run,
                               "Print a short script that reproduces a job on real PyTorch",
                               [](Flags& flags) {
                                 const auto values = std::make_shared<ReproFlags>();
                                 values->job.declare(flags);
                                 flags.flag(
                                     "--guard", values->guard,
                                     "Stop at a recorder call out of order, even if none is predicted");
                                 flags.format(values->format, {"text", "json"});
                                 return Subcommand::Run([values] { return run_repro(*values); });
                               });

}  // namespace
}  // namespace profsim
