#include "report/scan/scan_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/emit.hpp"
#include "document/spelling.hpp"
#include "report/escape.hpp"
#include "report/job_words.hpp"
#include "report/site_report.hpp"
#include "sites/site_words.hpp"

namespace profsim {
namespace {

using State = ScannedJob::State;

constexpr std::size_t most_lines = 10;
constexpr std::size_t most_sites = 20;
constexpr std::size_t most_open_jobs = 3;

struct Status {
  std::string_view word;
  Ink ink;
};

Status status_of(const ScannedJob& job) {
  if (std::ranges::count(job.alerts, Level::error, &Alert::level) > 0) return {"error", Ink::red};
  if (!job.alerts.empty()) return {"warning", Ink::yellow};
  switch (job.state) {
    case State::off: return {"off", Ink::faint};
    case State::conditional: return {"depends", Ink::cyan};
    case State::cannot_tell: return {"cannot tell", Ink::cyan};
    case State::predicted: break;
  }
  return {"ok", Ink::green};
}

std::string status_line(const Status& status, const std::string& text, const Palette& palette) {
  constexpr std::size_t status_width = 13;
  return palette.paint(status.ink, status.word) + std::string(status_width - status.word.size(), ' ') +
         printable(text) + "\n";
}

std::string job_line(const ScannedJob& job, const Palette& palette) {
  const bool hides_state = job.state == State::cannot_tell && !job.alerts.empty();
  return status_line(status_of(job),
                     fmt::format("{}{}: {}{}", job.file, job.name.empty() ? "" : " (" + job.name + ")",
                                 hides_state ? "cannot tell the rest: " : "", job.outcome),
                     palette);
}

std::string describe_part(const Part& part) {
  return part.is_chosen ? "judged only as a part of " + part.whole
                        : "not checked: it is an option that " + part.whole + " does not choose by default";
}

std::string alert_text(const Alert& alert, const Palette& palette) {
  const std::string label = palette.paint(alert.level == Level::error ? Ink::red : Ink::yellow,
                                          fmt::format("{}[{}]", name(alert.level), alert.code));
  return wrapped(label + ": ", alert.message, 2) + "  --> " + printable(alert.position.text()) + "\n" +
         wrapped("  " + palette.paint(Ink::cyan, "help") + ": ", alert.help, 4) +
         indented_lines(alert.paste, 6) + "\n";
}

/// Those with a window come first.
std::vector<std::string> site_entries(const TreeScan& scan, const Palette& palette) {
  std::vector<std::string> entries;
  for (const bool has_steps : {true, false}) {
    for (const Site& site : scan.sites) {
      if (site.steps.has_value() == has_steps) entries.push_back(site_text(site, palette));
    }
  }
  return entries;
}

/// Those with an answer come first.
std::vector<std::string> job_entries(const TreeScan& scan, const Palette& palette) {
  std::vector<std::string> entries;
  for (const std::string_view word : {"error", "warning", "ok", "depends", "off", "cannot tell"}) {
    for (const ScannedJob& job : scan.jobs) {
      if (status_of(job).word == word) entries.push_back(job_line(job, palette));
    }
  }
  for (const Part& part : scan.parts)
    entries.push_back(status_line({"part", Ink::faint}, part.file + ": " + describe_part(part), palette));
  return entries;
}

/// A page of jobs with no answer says no more than a few of them do.
std::size_t most_job_lines(const TreeScan& scan) {
  const auto open = static_cast<std::size_t>(std::ranges::count_if(
      scan.jobs, [](const ScannedJob& job) { return status_of(job).word == "cannot tell"; }));
  return open <= most_open_jobs ? most_lines : std::min(most_lines, scan.jobs.size() - open + most_open_jobs);
}

struct Counts {
  explicit Counts(const TreeScan& scan)
      : errors(std::ranges::count(scan.alerts(), Level::error, &Alert::level)),
        warnings(std::ssize(scan.alerts()) - errors),
        open(std::ranges::count_if(scan.jobs, &ScannedJob::is_open)),
        off(std::ranges::count(scan.jobs, State::off, &ScannedJob::state)) {}

  std::int64_t errors;
  std::int64_t warnings;
  std::int64_t open;
  std::int64_t off;
};

std::string closing_lines(const TreeScan& scan) {
  const Counts counts(scan);
  std::string text;
  if (counts.open > 0) {
    text += wrapped(
        "note: ",
        "'profsim check FILE' says more about one job. To keep a job's facts and flags, list it under "
        "[[jobs]] in profsim.toml, with file, facts and args",
        2);
  }
  if (scan.test_count > 0) {
    text += wrapped("note: ",
                    fmt::format("'profsim test' runs the {} with an expect block",
                                counted(static_cast<std::int64_t>(scan.test_count), "scenario")),
                    2);
  }
  std::vector<std::string> parts{counted(counts.errors, "error"), counted(counts.warnings, "warning")};
  const std::int64_t conditional = std::ranges::count(scan.jobs, State::conditional, &ScannedJob::state);
  if (conditional > 0) parts.push_back("a condition for " + counted(conditional, "job"));
  if (counts.open > conditional)
    parts.push_back("cannot tell for " + counted(counts.open - conditional, "job"));
  if (counts.off > 0) parts.push_back(grouped(counts.off) + " with profiling off");
  if (!scan.unread.empty()) parts.push_back(counted(std::ssize(scan.unread), "file") + " not read");
  // A config sets up its trainer's profiler, and is no site.
  if (!scan.sites.empty()) text += counted(std::ssize(scan.sites), "profiler") + " and ";
  return text + fmt::format("{} in {}: {}\n", counted(std::ssize(scan.jobs), "job"),
                            counted(static_cast<std::int64_t>(scan.file_count), "file"), joined(parts));
}

Node part_node(const Part& part) {
  Node node = Node::map();
  node.set("file", Node::string(part.file));
  node.set("of", Node::string(part.whole));
  node.set("checked", Node::boolean(part.is_chosen));
  return node;
}

Node unread_node(const BadInput& error) {
  Node node = Node::map();
  node.set("file", Node::string(error.position.file()));
  node.set("input_error", Node::string(error.what()));
  return node;
}

}  // namespace

std::string whole_message(const Alert& alert) {
  return alert.message + "\nhelp: " + alert.help + (alert.paste.empty() ? "" : "\n" + alert.paste);
}

std::string scan_text(const TreeScan& scan, const Palette& palette, bool lists_all) {
  const auto section = [&](std::string_view title, const std::vector<std::string>& entries,
                           std::size_t most) {
    const std::size_t count = lists_all ? entries.size() : std::min(entries.size(), most);
    std::string text = entries.empty() ? "" : palette.paint(Ink::bold, title) + "\n";
    for (std::size_t index = 0; index < count; ++index) text += entries[index];
    if (count < entries.size())
      text += fmt::format("and {} more, which --all lists\n", entries.size() - count);
    return text.empty() ? text : text + "\n";
  };
  std::string text;
  for (const Alert& alert : scan.alerts()) text += alert_text(alert, palette);
  std::vector<std::string> unread;
  unread.reserve(scan.unread.size());
  for (const BadInput& error : scan.unread)
    unread.push_back(status_line({"not read", Ink::yellow}, error.what(), palette));
  return text + section("Not checked", unread, most_lines) +
         section("Profilers", site_entries(scan, palette), most_sites) +
         section("Jobs, as they are launched", job_entries(scan, palette), most_job_lines(scan)) +
         closing_lines(scan);
}

std::string scan_json(const TreeScan& scan) {
  const Counts counts(scan);
  Node tree = Node::map();
  tree.set("format", Node::number(1));
  tree.set("jobs", list_of(scan.jobs, [](const ScannedJob& job) { return job.result; }));
  tree.set("sites", list_of(scan.sites, site_tree));
  tree.set("parts", list_of(scan.parts, part_node));
  tree.set("unread", list_of(scan.unread, unread_node));
  tree.set("file_count", Node::number(static_cast<std::int64_t>(scan.file_count)));
  tree.set("error_count", Node::number(counts.errors));
  tree.set("warning_count", Node::number(counts.warnings));
  tree.set("cannot_tell_count", Node::number(counts.open));
  return to_json(tree) + "\n";
}

std::string scan_annotations(const TreeScan& scan, bool strict) {
  const std::string_view open_level = strict ? "error" : "notice";
  std::string text;
  for (const Alert& alert : scan.alerts())
    text += github_annotation(name(alert.level), alert.position, alert.code, whole_message(alert));
  for (const ScannedJob& job : scan.jobs) {
    if (job.is_open())
      text += github_annotation(open_level, job.unknown_position, "cannot tell", job.outcome);
  }
  for (const BadInput& error : scan.unread)
    text += github_annotation(open_level, error.position, "not read", error.cause);
  return text + closing_lines(scan);
}

}  // namespace profsim
