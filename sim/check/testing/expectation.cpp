#include "testing/expectation.hpp"

#include <algorithm>
#include <set>

#include "document/emit.hpp"
#include "findings/rule.hpp"
#include "hosts/scenario_tree.hpp"
#include "result/result_tree.hpp"

namespace profsim {
namespace {

constexpr std::string_view stamp_key = "code_set";
/// What a block with no stamp knows.
constexpr std::int64_t first_code_set = 1;

template <class Choice>
Node normal_set(const Node& node) {
  std::set<std::string_view> names;
  for (const Node& item : as_items(node)) names.insert(name(as<Choice>(item)));
  return list_of(names, Node::string);
}

Node normal_spans(const Node& node) {
  BatchList batches;
  for (const Node& item : as_items(node)) {
    const Span span = as_span(item);
    if (span.count > Schedule::forever - batches.batch_count) reject(item, "a span of a possible length");
    batches.append(span);
  }
  return spans_node(batches);
}

std::vector<Node> maps_in(const Node& node) { return node.is_map() ? std::vector{node} : as_items(node); }

Node normal_trace(const Node& node) {
  require_keys(node, {"batches", "steps", "partial"});
  Node trace = Node::map();
  if (const Node* batches = node.find("batches")) trace.set("batches", normal_spans(*batches));
  if (const Node* steps = node.find("steps")) {
    trace.set("steps",
              list_of(as_items(*steps), [](const Node& step) { return Node::number(as_integer(step)); }));
  }
  if (const Node* partial = node.find("partial")) trace.set("partial", Node::boolean(as_boolean(*partial)));
  return trace;
}

Node normal_timeline_entry(const Node& node) {
  require_keys(node, {"batches", "action"});
  Node entry = Node::map();
  entry.set("batches", Node::string(as_span(required(node, "batches")).text()));
  entry.set("action", name_node(as_action(required(node, "action"))));
  return entry;
}

Node normal_value(const Node& node) {
  const bool none = node.is_null() || (node.is_scalar() && folded(node.text) == "none");
  if (node.key == "error") return none ? Node() : name_node(as<JobError>(node));
  if (node.key == "summary") return none ? Node() : normal_spans(node);
  if (node.key == "warnings") return normal_set<StackWarning>(node);
  if (node.key == "findings") return normal_set<Code>(node);
  if (node.key == "trace_count") return node.is_null() ? Node() : Node::number(as_integer(node, 0));
  return list_of(maps_in(node), node.key == "traces" ? normal_trace : normal_timeline_entry);
}

/// Each trace with the keys of its expected counterpart. Further traces take those of the last one expected.
Node project_traces(const Node& actual, const Node& expected) {
  Node traces = Node::list();
  for (const Node& trace : actual.items) {
    Node shown = Node::map();
    if (expected.items.empty()) {
      shown.set("batches", *trace.find("batches"));
    } else {
      for (const Node& field :
           expected.items[std::min(traces.items.size(), expected.items.size() - 1)].items) {
        const Node* value = trace.find(field.key);
        shown.set(field.key, value != nullptr ? *value : Node::boolean(false));
      }
    }
    traces.push_back(std::move(shown));
  }
  return traces;
}

std::int64_t code_set_of(const Node& expect) {
  const Node* stamp = given(expect, stamp_key);
  return stamp != nullptr ? as_integer(*stamp, first_code_set) : first_code_set;
}

/// Takes out the codes that came after `code_set`, unless they are expected.
void drop_later_codes(Mismatch& findings, std::int64_t code_set) {
  std::erase_if(findings.actual.items, [&](const Node& code) {
    return rule_of(as<Code>(code)).since > code_set &&
           std::ranges::count(findings.expected.items, code.text, &Node::text) == 0;
  });
}

bool is_compared(const Node& field) { return field.key != "confirmed" && field.key != stamp_key; }

}  // namespace

bool is_blank(const Node* expect) {
  return expect == nullptr || (expect->is_map() && std::ranges::none_of(expect->items, is_compared));
}

void stamp(const Node& expect, Node& changes) {
  if (expect.find("findings") == nullptr && changes.find("findings") == nullptr) return;
  if (given(expect, stamp_key) == nullptr || code_set_of(expect) != newest_code_set())
    changes.set(stamp_key, Node::number(newest_code_set()));
}

Node outcome_tree(const Result& result, const Findings& findings) {
  Node tree = result_tree(result);
  std::set<std::string_view> codes;
  for (const Finding& finding : findings) codes.insert(name(finding.code));
  tree.set("findings", list_of(codes, Node::string));
  return tree;
}

Node default_expectation(const Node& outcome) {
  constexpr std::size_t most_traces_listed = 20;
  Node expect = Node::map();
  for (const std::string_view key : {"error", "warnings"}) expect.set(key, *outcome.find(key));
  const Node& traces = *outcome.find("traces");
  if (traces.items.size() > most_traces_listed) {
    expect.set("trace_count", *outcome.find("trace_count"));
  } else {
    expect.set("traces", project_traces(traces, Node::list()));
  }
  expect.set("findings", *outcome.find("findings"));
  stamp(Node::map(), expect);
  return expect;
}

std::vector<Mismatch> compare(const Node& expect, const Node& outcome, Codes codes) {
  require_keys(expect, {"error", "warnings", "summary", "timeline", "trace_count", "traces", "findings",
                        stamp_key, "confirmed"});
  const std::int64_t code_set = code_set_of(expect);
  std::vector<Mismatch> mismatches;
  for (const Node& field : expect.items) {
    if (!is_compared(field)) continue;
    Mismatch mismatch{normal_value(field), *outcome.find(field.key)};
    if (field.key == "traces") mismatch.actual = project_traces(mismatch.actual, mismatch.expected);
    if (field.key == "findings" && codes == Codes::known_to_block) drop_later_codes(mismatch, code_set);
    mismatch.expected.key = mismatch.actual.key = field.key;
    mismatch.expected.position = field.key_position;
    if (to_json(mismatch.expected) != to_json(mismatch.actual)) mismatches.push_back(std::move(mismatch));
  }
  if (std::ranges::none_of(expect.items, is_compared))
    throw BadInput(expect.position, "'expect' gives nothing to compare; --update fills it in");
  return mismatches;
}

std::vector<std::string> diff_lines(const Mismatch& mismatch) {
  constexpr std::size_t most_lines = 12;
  if (!mismatch.expected.is_list() || !mismatch.actual.is_list()) {
    return {"- " + to_flow(mismatch.expected), "+ " + to_flow(mismatch.actual)};
  }
  std::vector<std::string> expected;
  std::vector<std::string> actual;
  expected.reserve(mismatch.expected.items.size());
  actual.reserve(mismatch.actual.items.size());
  for (const Node& item : mismatch.expected.items) expected.push_back(to_flow(item));
  for (const Node& item : mismatch.actual.items) actual.push_back(to_flow(item));

  // What both lists begin and end with is shown as one line of context.
  const auto heads = std::ranges::mismatch(expected, actual);
  const auto tails = std::mismatch(expected.rbegin(), std::make_reverse_iterator(heads.in1), actual.rbegin(),
                                   std::make_reverse_iterator(heads.in2));
  std::vector<std::string> lines;
  const auto add = [&lines](const std::string& mark, auto first, auto last) {
    for (std::size_t count = 0; first != last && count <= most_lines; ++first, ++count) {
      lines.push_back(mark + (count < most_lines ? *first : "..."));
    }
  };
  if (heads.in1 != expected.begin()) lines.push_back("  " + *(heads.in1 - 1));
  add("- ", heads.in1, tails.first.base());
  add("+ ", heads.in2, tails.second.base());
  if (tails.first != expected.rbegin()) lines.push_back("  " + *tails.first.base());
  return lines;
}

}  // namespace profsim
