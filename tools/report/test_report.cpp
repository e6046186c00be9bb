#include "report/test_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/emit.hpp"
#include "document/spelling.hpp"
#include "report/escape.hpp"

namespace profsim {
namespace {

std::string_view status_of(const TestRun& run) {
  static constexpr std::array<std::string_view, 4> statuses{"passed", "failed", "bad-input", "cannot-tell"};
  return run.updated ? "updated" : statuses.at(static_cast<std::size_t>(run.verdict));
}

std::int64_t count_with(const std::vector<TestRun>& runs, Verdict verdict) {
  return std::ranges::count(runs, verdict, &TestRun::verdict);
}

std::string totals_line(const std::vector<TestRun>& runs) {
  const std::int64_t passed = count_with(runs, Verdict::passed);
  const std::int64_t updated = std::ranges::count(runs, true, &TestRun::updated);
  return fmt::format("{} passed, {} failed{}\n", passed - updated, std::ssize(runs) - passed,
                     updated > 0 ? fmt::format(", {} updated", updated) : "");
}

const std::string& title_of(const TestRun& run) { return run.name.empty() ? run.file : run.name; }

Node problem_node(const Problem& problem) {
  Node node = Node::map();
  node.set("message", Node::string(problem.message));
  node.set("line", Node::number(problem.position.line));
  node.set("column", Node::number(problem.position.column));
  node.set("diff", list_of(problem.diff, Node::string));
  return node;
}

Node run_node(const TestRun& run) {
  Node node = Node::map();
  node.set("file", Node::string(run.file));
  node.set("name", Node::string(title_of(run)));
  node.set("status", Node::string(status_of(run)));
  node.set("problems", list_of(run.problems, problem_node));
  return node;
}

}  // namespace

std::string test_text(const std::vector<TestRun>& runs, const Palette& palette) {
  std::string text;
  for (const TestRun& run : runs) {
    const Ink ink = run.verdict == Verdict::passed ? Ink::green : Ink::red;
    text += palette.paint(ink, fmt::format("{:<12}", status_of(run))) + printable(run.file) + "\n";
    // The cause of bad input goes to standard error.
    if (run.verdict == Verdict::bad_input) continue;
    for (const Problem& problem : run.problems) {
      text +=
          fmt::format("  --> {}\n{}", printable(problem.position.text()), wrapped("  ", problem.message, 2));
      for (const std::string& line : problem.diff) {
        const Ink change = line.starts_with('-') ? Ink::red : line.starts_with('+') ? Ink::green : Ink::faint;
        text += "    " + palette.paint(change, line) + "\n";
      }
    }
  }
  return text + totals_line(runs);
}

std::string test_json(const std::vector<TestRun>& runs) {
  Node tree = Node::map();
  tree.set("format", Node::number(1));
  tree.set("passed", Node::number(count_with(runs, Verdict::passed)));
  tree.set("failed", Node::number(std::ssize(runs) - count_with(runs, Verdict::passed)));
  tree.set("scenarios", list_of(runs, run_node));
  return to_json(tree) + "\n";
}

std::string test_annotations(const std::vector<TestRun>& runs) {
  std::string text;
  for (const TestRun& run : runs) {
    for (const Problem& problem : run.problems) {
      text += github_annotation(
          run.updated ? "warning" : "error", problem.position, title_of(run),
          problem.message + (problem.diff.empty() ? "" : "\n") + joined(problem.diff, "\n"));
    }
  }
  return text + totals_line(runs);
}

std::string test_junit(const std::vector<TestRun>& runs) {
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="{}")", runs.size(), count_with(runs, Verdict::failed),
                  count_with(runs, Verdict::bad_input) + count_with(runs, Verdict::cannot_tell));
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"profsim\" {0}>\n",
      counts);
  for (const TestRun& run : runs) {
    xml += fmt::format(R"(    <testcase name="{0}" classname="{1}" file="{1}")", escape_markup(title_of(run)),
                       escape_markup(run.file));
    if (run.verdict == Verdict::passed) {
      xml += "/>\n";
      continue;
    }
    std::vector<std::string> details;
    details.reserve(run.problems.size());
    for (const Problem& problem : run.problems) details.push_back(problem.text());
    xml += fmt::format(">\n      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n    </testcase>\n",
                       run.verdict == Verdict::failed ? "failure" : "error", status_of(run),
                       escape_markup(run.problems.back().message), escape_markup(joined(details, "\n")));
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace profsim
