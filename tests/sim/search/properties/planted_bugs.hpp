#pragma once

#include <functional>
#include <string>
#include <vector>

#include "machine/tables.hpp"
#include "search/properties/violation.hpp"

// Faults that the safe policy's tables might have had. The searches must catch each, by the property named.
namespace profsim::search_tests {

struct PlantedBug {
  std::string name;
  Property broken;
  std::function<void(Tables&)> in_tables;

  [[nodiscard]] Tables faulty_tables() const {
    Tables copy = tables();
    in_tables(copy);
    return copy;
  }
};

inline std::vector<PlantedBug> bugs_in_tables() {
  using enum Property;
  using enum Command;
  using State = RecorderState;
  using Event = RecorderEvent;
  constexpr Action none = Action::none, warmup = Action::warmup, record = Action::record,
                   saving = Action::record_and_save;
  const auto drop = [](Action source, ActionEvent input) {
    return [=](Tables& all) { all.safe.row(source, input).reset(); };
  };
  const auto issue = [](Action source, ActionEvent input, const std::vector<Command>& commands) {
    return [=](Tables& all) {
      Commands& issued = all.safe.row(source, input)->commands = {};
      for (const Command command : commands) issued.push_back(command);
    };
  };
  return {{"NoRowFromWarmupToNone", legal_transition, drop(warmup, ActionEvent::none)},
          {"NoRowFromSaveToWarmup", legal_transition, drop(saving, ActionEvent::warmup)},
          {"NoRowToLeaveRecord", ends_idle, drop(record, ActionEvent::leave)},
          {"NoPrepareFromRecordToWarmup", recorder_order, issue(record, ActionEvent::warmup, {stop, save})},
          {"NoSaveFromRecordToNone", marked_delivered, issue(record, ActionEvent::none, {stop})},
          {"NoSaveOnLeaving", marked_delivered, issue(saving, ActionEvent::leave, {stop})},
          {"SaveBeforeStop", recorder_order, issue(saving, ActionEvent::none, {save, stop})},
          {"StartBeforePrepare", recorder_order, issue(none, ActionEvent::record, {start, prepare})},
          {"SavesTwice", marked_delivered, issue(saving, ActionEvent::none, {stop, save, save})},
          {"WarmupIsNotUnwound", ends_idle, issue(warmup, ActionEvent::leave, {})},
          {"RecordsThroughAPhaseChange", no_mixed_trace,
           [=](Tables& all) { all.safe.row(record, ActionEvent::leave) = ActionTable::Row{record}; }},
          {"MergesTwoCycles", window_labelled, issue(saving, ActionEvent::record, {})},
          {"SplitsAWindow", window_labelled,
           issue(record, ActionEvent::record_and_save, {stop, save, prepare, start})},
          {"RecordsTheWarmup", unmarked_withheld,
           [=](Tables& all) {
             issue(none, ActionEvent::warmup, {prepare, start})(all);
             issue(warmup, ActionEvent::record_and_save, {})(all);
           }},
          {"WrongTarget", recorder_order,
           [=](Tables& all) { all.safe.row(none, ActionEvent::warmup)->target = none; }},
          {"NoRowForAFailedStart", recorder_order,
           [](Tables& all) { all.recorder.row(State::prepared, Event::fail).reset(); }},
          {"FailedStopKeepsRecording", recorder_order,
           [](Tables& all) { all.recorder.row(State::recording, Event::fail)->target = State::recording; }},
          {"StopLeavesItPrepared", recorder_order,
           [](Tables& all) { all.recorder.row(State::recording, Event::stop)->target = State::prepared; }}};
}

}  // namespace profsim::search_tests
