#include "testing/test_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "document/text_file.hpp"
#include "document/values.hpp"
#include "document/write_file.hpp"
#include "findings/diagnose.hpp"
#include "hosts/simulate.hpp"
#include "job/check.hpp"
#include "testing/expectation.hpp"
#include "testing/rewrite.hpp"

namespace profsim {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> scenario_files_under(const fs::path& folder) {
  static const std::set<std::string> extensions{".yaml", ".yml", ".json", ".jsonl"};
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator();
       ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (extensions.contains(folded(entry->path().extension().string())) &&
               (entry->is_regular_file() || !entry->exists())) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

void write_changes(const fs::path& path, const Job& job, Node changes) {
  // What a real stack confirmed is no longer what the file says.
  const bool only_findings = changes.items.size() == 1 && changes.find("findings") != nullptr;
  if (!only_findings && job.document.find_path("expect.confirmed") != nullptr) {
    changes.set("confirmed", Node::boolean(false));
  }
  if (const Node* expect = given(job.document, "expect")) stamp(*expect, changes);
  TextFile file = read_text(path);
  file.text = rewrite_expectation(file.text, job.document, changes);
  write_file(path, encode_text(file));
}

void run_scenario(TestRun& run, const Source& source, const fs::path& path, bool update,
                  const std::vector<std::string>& settings) {
  const Job job = load_job({source}, settings);
  run.name = job.scenario.name;
  const Result result = simulate(job.scenario);
  const Node outcome = outcome_tree(result, diagnose(job.scenario, result));
  const Node* expect = given(job.document, "expect");
  const bool blank = is_blank(expect);
  if (blank && !update) {
    throw BadInput(position_of(job.document, "expect"),
                   "there is nothing to expect here; --update writes an 'expect' block");
  }
  const Codes codes = update ? Codes::all : Codes::known_to_block;
  const std::vector<Mismatch> mismatches = blank ? std::vector<Mismatch>{} : compare(*expect, outcome, codes);
  if (result.unknown) {
    run.verdict = Verdict::cannot_tell;
    run.problems.push_back(
        {position_of(job.document, result.unknown->key), "cannot tell: " + describe(*result.unknown)});
    return;
  }
  for (const Mismatch& mismatch : mismatches) {
    run.problems.push_back({mismatch.expected.position,
                            fmt::format("expect.{} differs (- expected, + predicted)", mismatch.expected.key),
                            diff_lines(mismatch)});
  }
  if (!update || (!blank && mismatches.empty())) {
    run.verdict = mismatches.empty() ? Verdict::passed : Verdict::failed;
    return;
  }
  Node changes = blank ? default_expectation(outcome) : Node::map();
  for (const Mismatch& mismatch : mismatches) changes.push_back(mismatch.actual);
  write_changes(path, job, std::move(changes));
  run.updated = true;
}

void mark_bad(TestRun& run, const BadInput& error) {
  run.verdict = Verdict::bad_input;
  run.problems.push_back({error.position, error.cause});
}

}  // namespace

std::string Problem::text() const {
  std::string lines = printable(position.text()) + ": " + printable(message);
  for (const std::string& line : diff) lines += "\n  " + line;
  return lines;
}

std::vector<fs::path> find_scenario_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    try {
      if (path != "-" && !fs::exists(path)) throw BadInput(Position::in(path), "no such file or folder");
      const std::vector<fs::path> found =
          fs::is_directory(path) ? scenario_files_under(path) : std::vector<fs::path>{path};
      if (found.empty())
        throw BadInput(Position::in(path), "no scenario (.yaml, .yml, .json or .jsonl) is in this folder");
      for (const fs::path& file : found) {
        if (seen.insert(fs::absolute(file).lexically_normal()).second) files.push_back(file);
      }
    } catch (const fs::filesystem_error& error) {
      throw BadInput(Position::in(path), "cannot read it: " + error.code().message());
    }
  }
  return files;
}

std::vector<TestRun> run_scenario_file(const fs::path& path, bool update,
                                       const std::vector<std::string>& settings) {
  std::vector<TestRun> runs;
  std::vector<Source> sources;
  try {
    sources = read_sources(path.string(), std::cin);
  } catch (const BadInput& error) {
    mark_bad(runs.emplace_back(TestRun{path.string()}), error);
  }
  for (const Source& source : sources) {
    TestRun& run = runs.emplace_back(TestRun{source.origin.file()});
    if (source.is_line) run.file += fmt::format(":{}", source.origin.line + 1);
    try {
      run_scenario(run, source, path, update && !source.is_line && path != "-", settings);
    } catch (const BadInput& error) {
      mark_bad(run, error);
    }
  }
  return runs;
}

}  // namespace profsim
