#include <fmt/core.h>

#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "findings/ignored_keys.hpp"

namespace profsim {
namespace {

void diagnose_ignored_keys(Diagnosis& diagnosis) {
  Scenario trimmed_scenario = diagnosis.scenario;
  const std::vector<IgnoredKey> ignored = remove_ignored_keys(trimmed_scenario);
  if (ignored.empty()) return;
  constexpr std::size_t most_named = 8;
  std::vector<std::string> clauses;
  for (std::size_t index = 0; index < std::min(ignored.size(), most_named); ++index) {
    const IgnoredKey& key = ignored[index];
    const bool ends_group =
        index + 1 == std::min(ignored.size(), most_named) || ignored[index + 1].why != key.why;
    clauses.push_back(in_quotes(key.name) + (ends_group ? " (" + key.why + ")" : ""));
  }
  diagnosis.add(Code::ignored_argument, Level::warning,
                fmt::format("no effect comes of {}{}", joined(clauses),
                            ignored.size() > most_named ? ", and more" : ""),
                ignored.front().key);
}

void diagnose_ignored_calls(Diagnosis& diagnosis) {
  static constexpr std::array<std::pair<Call, std::string_view>, 4> reasons{{
      {Call::start, "start() while it is running"},
      {Call::step, "step() while it is stopped"},
      {Call::stop, "stop() while it is stopped"},
      {Call::export_chrome_trace, "export_chrome_trace(), since it writes its own files"},
  }};
  std::vector<std::string> clauses;
  for (const auto& [call, reason] : reasons) {
    const std::int64_t count = diagnosis.result.ignored_call_counts[call];
    if (count > 0) clauses.push_back(fmt::format("{} of {}", counted(count, "call"), reason));
  }
  if (clauses.empty()) return;
  diagnosis.add(Code::ignored_call, Level::warning, "the profiler ignores " + joined(clauses, "; "),
                diagnosis.scenario.host == Host::script ? "script" : "loop.then");
}

}  // namespace

void diagnose_arguments(Diagnosis& diagnosis) {
  diagnose_ignored_keys(diagnosis);
  diagnose_ignored_calls(diagnosis);
}

}  // namespace profsim
