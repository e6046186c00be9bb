#pragma once

#include <string_view>

// The parts of the Promela model that do not come from the tables.
namespace profsim {

inline constexpr std::string_view promela_declarations = R"(
/* Each stays 0: asserting one is how a violation of that property is reported. */
bit recorder_order, ends_idle, legal_transition, marked_delivered, unmarked_withheld, no_empty_trace,
    no_mixed_trace, job_survives;

/* The host. `due` is the action that the schedule gives each phase's current step. */
#define SANITY 2
#define COUNTER (SAFE -> phase : 0)
byte due[3], phase;
bool running, raised, halted;

/* The profiler. `busy` is whether a batch has run since the recorder last started. */
byte action, source, input, recorder;
bool failed, busy, gave_up, device_down, called;

/* The monitor. */
byte seen_recorder, held_phase;
bool held, owed, held_unmarked, held_mixed, seen_failure;

inline release() { held = false; owed = false; held_unmarked = false; held_mixed = false; held_phase = 0 }
inline settle() { if :: owed -> assert(marked_delivered) :: else fi; release() }
)";

inline constexpr std::string_view promela_commands = R"(
inline call_device(call) {
  if :: SAFE && call == prepare -> device_down = false :: else fi;
  if
  :: device_down || raised
  :: else ->
    recorder_has_row(call);
    if
    :: !called -> assert(recorder_order); device_down = SAFE; raised = !SAFE; halted = !SAFE
    :: else ->
      called = false;
      if :: seen_recorder != call -> assert(recorder_order) :: else fi;
      if :: call == prepare -> gave_up = false :: call == start -> busy = false; settle() :: else fi;
      if :: failed = SAFE && call == stop && gave_up :: failed = true fi;
      recorder_moves((failed -> fail : call));
      seen_recorder = (failed -> idle : (call + 1) % 3);
      seen_failure = failed;
      if
      :: failed && SAFE -> device_down = true
      :: failed && !SAFE -> raised = true; owed = false; assert(job_survives)
      :: else
      fi;
      failed = false
    fi
  fi
}

inline write() {
  if :: seen_recorder == recording -> assert(recorder_order) :: else ->
    if :: !held -> assert(no_empty_trace) :: else fi;
    if :: held_unmarked -> assert(unmarked_withheld) :: else fi;
    if :: held_mixed -> assert(no_mixed_trace) :: else fi;
    release()
  fi
}

inline save() {
  if
  :: raised
  :: !raised && device_down ->
    if :: !seen_failure -> assert(marked_delivered) :: else fi;
    seen_failure = false; release()
  :: !raised && !device_down && SAFE && !busy
  :: !raised && !device_down && (!SAFE || busy) ->
    if
    :: write()
    :: release(); if :: !SAFE -> raised = true; assert(job_survives) :: else fi  /* the handler throws */
    fi
  fi
}

inline warn() { if :: !SAFE -> assert(legal_transition) :: else fi }
)";

inline constexpr std::string_view promela_host = R"(
inline choose(next) { if :: next = NONE :: next = WARMUP :: next = RECORD :: next = RECORD_AND_SAVE fi }

inline input_next(next) {
  if
  :: SAFE -> source = action; input = next
  :: else ->
    source = action;
    if
    :: next != NONE && action == DEVICE_STOPPED && due[0] != RECORD_AND_SAVE -> input = DEVICE_STOPPED
    :: next != NONE && gave_up && (action == WARMUP || action == RECORD) -> input = DEVICE_STOPPED
    :: else -> input = next
    fi;
    action = input
  fi
}

inline run_batch() {
  marked = running && (due[COUNTER] == RECORD || due[COUNTER] == RECORD_AND_SAVE);
  busy = busy || recorder == recording;
  if
  :: seen_recorder == recording || (marked && seen_failure) ->
    held_mixed = held_mixed || (held && held_phase != phase);
    held_phase = (held -> held_phase : phase);
    held = true; owed = owed || marked; held_unmarked = held_unmarked || !marked
  :: else -> if :: marked && action != DEVICE_STOPPED -> assert(marked_delivered) :: else fi
  fi;
  marked = false
}

/* A call leaves up to two inputs for the machine: a phase change ends one window and may begin another. */
#define NOTHING 9
active proctype host() {
  byte next, then_input = NOTHING;
  bool marked, ending;
  choose(due[0]);
  due[1] = due[0];
  action = (SAFE -> NONE : due[0]);
  do
  :: atomic {
      input = NOTHING;
      if
      :: !raised -> run_batch()
      :: !raised -> gave_up = true
      :: !raised && !(SAFE && running) ->  /* start() */
        running = true; source = (SAFE -> action : NONE); input = (SAFE -> due[phase] : action)
      :: !raised && !(SAFE && !running) ->  /* stop() */
        running = false; source = action; input = leave; action = (SAFE -> action : due[0])
      :: !raised && !(SAFE && (!running || phase == SANITY)) ->  /* step() */
        choose(next); input_next(next); due[COUNTER] = next
      :: !raised ->  /* a phase change */
        if :: phase != 0 -> next = 0 :: phase != 1 -> next = 1 :: phase != SANITY -> next = SANITY fi;
        if :: SAFE && running -> source = action; input = leave; then_input = due[next] :: else fi;
        phase = next
      :: ending = true;  /* the job ends, or raises */
        if :: SAFE && running -> running = false; source = action; input = leave :: else fi
      fi;
      do
      :: input == NOTHING -> break
      :: else ->
        move();
        device_down = device_down && action != NONE;
        source = action; input = then_input; then_input = NOTHING
      od;
      next = 0; source = 0;
      if :: halted || ending -> break :: else fi
    }
  od;
  if :: !halted -> if :: seen_recorder != idle -> assert(ends_idle) :: else fi; settle() :: else fi
}
)";

}  // namespace profsim
