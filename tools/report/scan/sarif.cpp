#include "report/scan/sarif.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "document/emit.hpp"
#include "findings/explanations.hpp"
#include "report/scan/scan_report.hpp"

namespace profsim {
namespace {

constexpr std::string_view cannot_tell_rule = "cannot-tell";
constexpr std::string_view sarif_schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

Explanation explanation_of(std::string_view code) {
  if (code == cannot_tell_rule) {
    return {"The job could not be predicted to its end.",
            "It depends on a fact that its files do not give, or on something that is not modelled.",
            "Give the fact in profsim.toml, or run the job under `profsim watch`."};
  }
  const std::vector<Topic> topics = all_topics();
  return std::ranges::find(topics, code, &Topic::code)->explanation;
}

std::string uri_of(const std::string& file) {
  const std::filesystem::path whole = whole_path(file);
  const std::filesystem::path relative = whole.lexically_relative(std::filesystem::current_path());
  const bool is_outside = relative.empty() || *relative.begin() == "..";
  std::string uri = is_outside ? "file://" : "";
  for (const char letter : (is_outside ? whole : relative).native()) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(letter) != std::string::npos;
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// SARIF reads `[a](b)` as a link and `{0}` as a placeholder, which a user's code must not become.
Node sarif_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '(' && escaped.ends_with(']')) escaped.insert(escaped.size() - 1, "\\");
    escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return Node::string(escaped);
}

Node sarif_location(const Position& position) {
  Node location = Node::map();
  Node& physical = location.set("physicalLocation", Node::map());
  physical.set("artifactLocation", Node::map()).set("uri", Node::string(uri_of(position.file())));
  Node& region = physical.set("region", Node::map());
  region.set("startLine", Node::number(std::max(position.line, 1)));
  region.set("startColumn", Node::number(std::max(position.column, 1)));
  return location;
}

Node sarif_entry(std::string_view level, const std::string& message, const Position& position) {
  Node entry = Node::map();
  entry.set("level", Node::string(level));
  entry.set("message", Node::map()).set("text", sarif_text(message));
  // A job that was given as flags or on standard input has no address.
  if (std::error_code absent;
      std::filesystem::exists(std::filesystem::symlink_status(position.file(), absent)))
    entry.set("locations", Node::list()).push_back(sarif_location(position));
  return entry;
}

Node rule_node(const std::string& code) {
  const Explanation explanation = explanation_of(code);
  Node rule = Node::map();
  rule.set("id", Node::string(code));
  rule.set("shortDescription", Node::map()).set("text", sarif_text(explanation.summary));
  rule.set("fullDescription", Node::map()).set("text", sarif_text(explanation.cause));
  rule.set("help", Node::map()).set("text", sarif_text(explanation.fix));
  return rule;
}

Node run_node(const TreeScan& scan, std::string_view version) {
  std::vector<std::string> codes;
  Node results = Node::list();
  const auto add = [&](std::string_view code, Node result) {
    const std::ptrdiff_t index = std::ranges::find(codes, code) - codes.begin();
    if (index == std::ssize(codes)) codes.emplace_back(code);
    result.set("ruleId", Node::string(code));
    result.set("ruleIndex", Node::number(index));
    results.push_back(std::move(result));
  };
  for (const Alert& alert : scan.alerts())
    add(alert.code, sarif_entry(name(alert.level), whole_message(alert), alert.position));
  for (const ScannedJob& job : scan.jobs) {
    if (job.is_open()) add(cannot_tell_rule, sarif_entry("note", job.outcome, job.unknown_position));
  }
  Node run = Node::map();
  Node& driver = run.set("tool", Node::map()).set("driver", Node::map());
  driver.set("name", Node::string("profsim"));
  driver.set("version", Node::string(version));
  driver.set("rules", list_of(codes, rule_node));
  Node invocation = Node::map();
  invocation.set("executionSuccessful", Node::boolean(true));
  invocation.set("toolExecutionNotifications", list_of(scan.unread, [](const BadInput& error) {
                   return sarif_entry("warning", "not read: " + error.cause, error.position);
                 }));
  run.set("invocations", Node::list()).push_back(std::move(invocation));
  run.set("columnKind", Node::string("unicodeCodePoints"));
  run.set("results", std::move(results));
  return run;
}

}  // namespace

std::string sarif_log(const TreeScan& scan, std::string_view version) {
  Node log = Node::map();
  log.set("$schema", Node::string(sarif_schema));
  log.set("version", Node::string("2.1.0"));
  log.set("runs", Node::list()).push_back(run_node(scan, version));
  return to_json(log) + "\n";
}

}  // namespace profsim
