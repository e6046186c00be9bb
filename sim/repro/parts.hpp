#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "repro/repro.hpp"

// The parts of a script. Conformance watches two names in it: `profiler`, and the ranges that `run_batch`
// opens.
namespace profsim::repro {

using Arguments = std::vector<std::string>;

/// Stands in for a length that the scenario leaves out, when the job ends before that length matters.
inline constexpr std::int64_t any_batch_count = 10;

/// Throws CannotExpress for a key that no part below reads, or a job that depends on a missing fact.
void require_expressible(const Scenario& scenario, const Check& check);
[[noreturn]] void refuse(std::string_view what, std::string_view why = "a script has no way to express it");

/// Comment lines.
std::string header(const Scenario& scenario, const Check& check);

/// The keyword arguments of the profiler's constructor.
Arguments profiler_arguments(const Scenario& scenario, const Result& result);

/// An expression that reads or exports the results of the object that `profiler` names.
std::string reading_text(const ScriptEntry& entry, std::string_view profiler);
std::string call_text(const std::vector<Call>& calls);
std::string script_job(const Scenario& scenario, const Result& result);
std::string torch_job(const Scenario& scenario, const Result& result);
std::string lightning_import(const Scenario& scenario);
std::string lightning_job(const Scenario& scenario, const Result& result);

/// A Python literal.
std::string string_literal(std::string_view text);
/// `head(arguments)tail` and a newline: on one line if that fits, or else with a line for each argument.
std::string call_lines(std::string_view head, const Arguments& arguments, std::string_view tail = "");

}  // namespace profsim::repro
