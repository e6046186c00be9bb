#pragma once

#include <gmock/gmock.h>

#include "profsim/profiler.hpp"
#include "trace_reading/written_trace.hpp"

namespace trace_reading {

using profsim::Phase;
using profsim::Profiler;
using Kind = Profiler::Problem::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Matches a Profiler::Problem.
inline testing::Matcher<Profiler::Problem> problem(Kind kind, const std::string& words) {
  return testing::AllOf(testing::Field(&Profiler::Problem::kind, kind),
                        testing::Field(&Profiler::Problem::message, HasSubstr(words)));
}

class ProfilerFixture : public testing::Test {
 protected:
  /// For a profiler that writes to `folder` and prints nothing.
  [[nodiscard]] Profiler::Options options(const profsim::ScheduleOptions& schedule) const {
    return {.schedule = schedule, .folder = folder.path(), .on_problem = [](const Profiler::Problem&) {}};
  }

  TraceScratch folder;
};

}  // namespace trace_reading

namespace profsim {

inline void PrintTo(const Profiler::Problem& problem, std::ostream* stream) {
  *stream << static_cast<int>(problem.kind) << ": " << problem.message;
}

}  // namespace profsim
