#include "job/check.hpp"

#include <iostream>
#include <memory>

#include "cli/fix_flags.hpp"
#include "cli/job_flags.hpp"
#include "document/emit.hpp"
#include "hosts/scenario_tree.hpp"
#include "job/origins.hpp"
#include "readers/python/conversation.hpp"
#include "report/check_page.hpp"
#include "report/check_report.hpp"
#include "report/escape.hpp"
#include "report/fix_report.hpp"
#include "report/scan/sarif.hpp"
#include "report/site_report.hpp"
#include "scan/ignore_comments.hpp"
#include "scenario/profiler_setup.hpp"
#include "sites/site_words.hpp"

namespace profsim {
namespace {

struct CheckFlags {
  JobFlags job;
  FixFlags edit;
  std::vector<std::string> ignored;
  std::vector<std::string> asked;
  std::string format;
  bool strict = false;
  bool show_config = false;
};

BatchId asked_batch(const std::string& text) {
  const std::optional<Span> span = Span::parse(text);
  if (!span || span->count != 1)
    reject({.kind = Node::Kind::scalar, .text = text, .key = "--why"}, "one batch, such as train:7");
  return span->first();
}

/// `edit` is what --diff or --fix adds to the JSON.
Verdict report_check(const Job& job, const Check& outcome, const CheckFlags& flags, const Node& edit = {}) {
  std::vector<Why> answers;
  answers.reserve(flags.asked.size());
  for (const std::string& batch : flags.asked) answers.push_back(why(job.scenario, asked_batch(batch)));
  const auto sites = [&] {
    std::vector<Site> found = sites_of(job);
    for (Site& site : found) silence_findings(site, ignored_codes(flags.ignored));
    return found;
  };
  if (flags.format == "json") {
    Node tree = check_tree(job, outcome);
    if (job.python) tree.set("sites", list_of(sites(), site_tree));
    if (flags.show_config) tree.set("config", origins_tree(job));
    if (!answers.empty()) tree.set("why", list_of(answers, why_tree));
    if (!edit.is_null()) tree.set("edit", edit);
    print(to_json(tree) + "\n");
  } else if (flags.format == "html") {
    print(check_page(job, outcome, answers, flags.strict));
  } else if (flags.format == "sarif") {
    print(sarif_log({.jobs = {scanned_job(outcome, job.document.position.file())}}, PROFSIM_VERSION));
  } else if (flags.format == "github") {
    print(check_annotations(job, outcome));
  } else {
    const Palette palette = output_palette();
    for (const Why& answer : answers) print(wrapped("", answer.text, 2) + "\n");
    if (outcome.result.unknown || !profiling_is_on(job.scenario))
      print(sites_lead(sites(), outcome.findings, palette));
    print(check_text(job, outcome, palette) + (flags.show_config ? origins_text(job, palette) : ""));
  }
  return outcome.verdict(flags.strict);
}

/// With --fix, the report and the verdict are those of the files as they now are.
Verdict check_one(const std::vector<Source>& sources, const CheckFlags& flags) {
  const Job job = load_job(sources, flags.job.settings, flags.job.launch());
  const std::vector<Code> ignored = ignored_codes(flags.ignored);
  if (flags.edit.any()) flags.edit.require_usable(job, flags.format);
  for (const std::string& batch : flags.asked) asked_batch(batch);
  const auto check_but_for_ignored = [&ignored](const Job& version) {
    Check outcome = check(version);
    apply_ignore_comments(outcome);
    outcome.ignore(ignored);
    return outcome;
  };
  const Check outcome = check_but_for_ignored(job);
  if (!flags.edit.any()) return report_check(job, outcome, flags);

  const FixedJob fixed = fix_job(job, outcome, check_but_for_ignored);
  const Node edit = edit_tree(fixed.patch, fixed.fixed, flags.edit.fix);
  if (flags.edit.diff) {
    if (flags.format == "json") return report_check(job, outcome, flags, edit);
    print_diff(fixed.patch, fixes_text(fixed, false, {}) + left_after_fixes_text(fixed.check));
    return outcome.verdict(flags.strict);
  }
  write_patch(fixed.patch);
  if (flags.format == "text")
    print(fixes_text(fixed, true, output_palette()) + written_text(fixed.patch) + "\n");
  if (fixed.fixed.empty()) return report_check(job, outcome, flags, edit);
  const Job now = flags.job.load();
  return report_check(now, check_but_for_ignored(now), flags, edit);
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
  const SharedReaders readers;
  std::vector<Source> sources;
  std::vector<Source> lines;
  std::size_t place = 0;
  for (const std::string& file : flags.job.files) {
    std::vector<Source> documents = read_sources(file, std::cin);
    sources.push_back(documents.front());
    if (!documents.front().is_line) continue;
    if (!lines.empty()) throw BadInput(Position::in(file), "only one .jsonl file can be checked at a time");
    lines = std::move(documents);
    place = sources.size() - 1;
  }
  if (!lines.empty() && flags.edit.any())
    throw InputError("--diff and --fix change one job, and not the lines of a .jsonl file");
  if (!lines.empty() && (flags.format == "html" || flags.format == "sarif"))
    throw InputError("--format " + flags.format + " makes one page for one job, not for a .jsonl file");
  return lines.empty() ? check_one(sources, flags) : check_lines(sources, place, std::move(lines), flags);
}

const Subcommand check_command("check", Task::check_a_job,
                               "Say which batches one job will record, and what will warn or crash",
                               [](Flags& flags) {
                                 const auto values = std::make_shared<CheckFlags>();
                                 values->job.declare(flags);
                                 values->edit.declare(flags);
                                 flags.flag("--show-config", values->show_config,
                                            "List each value that was read, and where it came from");
                                 flags.option("--ignore CODE", values->ignored,
                                              "Leave out the findings with this code");
                                 flags.option("--why BATCH", values->asked,
                                              "Say why a batch, such as train:7, is or is not captured");
                                 flags.flag("--strict", values->strict, "Fail on warnings too");
                                 flags.format(values->format, {"text", "json", "github", "sarif", "html"});
                                 return Subcommand::Run([values] { return run_check(*values); });
                               });

}  // namespace
}  // namespace profsim
