#include <gmock/gmock.h>

#include "machine/tables.hpp"
#include "policy/recorder.hpp"

namespace profsim {
namespace {

RecorderState recorder_during(Action action) {
  if (records(action)) return RecorderState::recording;
  return action == Action::warmup ? RecorderState::prepared : RecorderState::idle;
}

/// The rows whose commands do not take the recorder, in order, to the state that their target needs.
std::vector<std::string> unsound_rows(const ActionTable& table) {
  std::vector<std::string> rows;
  table.for_each_row([&](Action source, ActionEvent input, const ActionTable::Row& row) {
    std::optional<RecorderState> state = recorder_during(source);
    for (const Command command : row.commands) {
      if (!state || command == Command::warn || command == Command::save) continue;
      const auto& next = tables().recorder.row(*state, recorder_event_for(command));
      state = next ? std::optional(next->target) : std::nullopt;
    }
    if (state != recorder_during(row.target))
      rows.push_back(std::string(name(source)) + ">" + std::string(name(input)));
  });
  return rows;
}

TEST(Machine, EverySafeRowKeepsTheRecorderInStep) {
  EXPECT_THAT(unsound_rows(tables().safe), testing::IsEmpty());
}

TEST(Machine, OneUpstreamRowDoesNot) {
  EXPECT_THAT(unsound_rows(tables().upstream), testing::ElementsAre("RECORD>WARMUP"));
}

TEST(Machine, SafeTableAnswersEveryActionAndLeave) {
  for (const Action source : {Action::none, Action::warmup, Action::record, Action::record_and_save}) {
    for (const ActionEvent input : {ActionEvent::none, ActionEvent::warmup, ActionEvent::record,
                                    ActionEvent::record_and_save, ActionEvent::leave}) {
      EXPECT_TRUE(tables().safe.row(source, input)) << name(source) << " on " << name(input);
    }
  }
}

TEST(Machine, RecorderHasNoRowForACallOutOfOrder) {
  EXPECT_FALSE(tables().recorder.row(RecorderState::idle, RecorderEvent::start));
  EXPECT_FALSE(tables().recorder.row(RecorderState::idle, RecorderEvent::stop));
  EXPECT_FALSE(tables().recorder.row(RecorderState::prepared, RecorderEvent::prepare));
  EXPECT_FALSE(tables().recorder.row(RecorderState::prepared, RecorderEvent::stop));
  EXPECT_FALSE(tables().recorder.row(RecorderState::recording, RecorderEvent::prepare));
  EXPECT_FALSE(tables().recorder.row(RecorderState::recording, RecorderEvent::start));
}

}  // namespace
}  // namespace profsim
