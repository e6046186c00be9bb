#include "check/check.hpp"

#include <iostream>
#include <memory>

#include "cli/command.hpp"
#include "document/emit.hpp"
#include "report/check_report.hpp"
#include "report/escape.hpp"

namespace profsim {
namespace {

struct CheckFlags {
  std::vector<std::string> files;
  std::vector<std::string> settings;
  std::string format;
  bool strict = false;
};

Verdict check_one(const std::vector<Source>& sources, const CheckFlags& flags) {
  const Job job = load_job(sources, flags.settings);
  const Check outcome = check(job);
  if (flags.format == "json") {
    print(to_json(check_tree(job, outcome)) + "\n");
  } else {
    print(flags.format == "github" ? check_annotations(job, outcome)
                                   : check_text(job, outcome, output_palette()));
  }
  return outcome.verdict(flags.strict);
}

/// Checks each line in the place that its file has among the overlays. A bad line does not stop the others.
Verdict check_lines(std::vector<Source> sources, std::size_t place, std::vector<Source> lines,
                    const CheckFlags& flags) {
  Verdict verdict = Verdict::passed;
  for (Source& line : lines) {
    if (flags.format == "text" && &line != lines.data()) print("\n");
    sources[place] = std::move(line);
    try {
      verdict = worst(verdict, check_one(sources, flags));
    } catch (const BadInput& error) {
      Node node = Node::map();
      node.set("input_error", Node::string(error.what()));
      if (flags.format == "json") print(to_json(node) + "\n");
      if (flags.format == "github")
        print(github_annotation("error", error.position, "bad input", error.cause));
      print_error(error.what());
      verdict = Verdict::bad_input;
    }
  }
  return verdict;
}

Verdict run_check(const CheckFlags& flags) {
  std::vector<Source> sources;
  std::vector<Source> lines;
  std::size_t place = 0;
  for (const std::string& file : flags.files) {
    std::vector<Source> documents = read_sources(file, std::cin);
    sources.push_back(documents.front());
    if (!documents.front().is_line) continue;
    if (!lines.empty()) throw BadInput(Position::in(file), "only one .jsonl file can be checked at a time");
    lines = std::move(documents);
    place = sources.size() - 1;
  }
  return lines.empty() ? check_one(sources, flags) : check_lines(sources, place, std::move(lines), flags);
}

const Subcommand check_command(
    "check", "Predict one job: which batches land in which trace, what warns and what fails",
    [](Flags& flags) {
      const auto values = std::make_shared<CheckFlags>();
      flags.positional("FILE", values->files,
                       "A scenario; later files overlay earlier ones, and - is standard input");
      flags.option("--set", values->settings, "Set a scenario key, as in data.train=100");
      flags.flag("--strict", values->strict, "Fail on warnings too");
      flags.format(values->format, {"text", "json", "github"});
      return Subcommand::Run([values] { return run_check(*values); });
    });

}  // namespace
}  // namespace profsim
