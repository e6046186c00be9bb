# Plants bugs in a copy of the schedule's source. The test program links that copy ahead of the library's own, so the
# simulator and the searches run it, and the shipped build carries nothing for it.
if(NOT TARGET profsim_search)
  return()
endif()

set(folder ${PROJECT_SOURCE_DIR}/profiler/src/schedule)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/schedule.cpp)
file(READ ${folder}/schedule.cpp code)

# While the mutant of this name is planted, the code evaluates `faulty` in place of the expression `original`.
function(mutant name original faulty)
  string(FIND "${code}" "${original}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "The mutant ${name} changes '${original}', which schedule.cpp no longer has")
  endif()
  string(REPLACE "${original}" "(mutants::planted == \"${name}\" ? (${faulty}) : (${original}))" code "${code}")
  set(code "${code}" PARENT_SCOPE)
endfunction()

set(skipped_wait "(options.skip_first_wait ? options.wait : 0)")
mutant(CyclesFromStepZero "options.skip_first - ${skipped_wait}" "-${skipped_wait}")
mutant(WaitsOneTooLong "${skipped_wait}" "${skipped_wait} - 1")
mutant(IgnoresSkipFirstWait "${skipped_wait}" "0")
mutant(RecordsOneTooMany "options.wait + options.warmup + options.active"
                         "options.wait + options.warmup + options.active + 1")
mutant(RefusesValidNumbers "value >= least" "value == least")
mutant(RepeatsOnceTooOften "options.repeat * period_" "(options.repeat + 1) * period_")
mutant(NeverRepeats "options.repeat * period_" "period_")
mutant(MiscountsCycles "(step - origin_) / period_" "step / period_")
mutant(ReadsActionsOneAhead "std::move(actions)"
                            "std::rotate(actions.begin(), actions.begin() + 1, actions.end()), std::move(actions)")
mutant(SkipsPastTheLastRecord "period_ - 1 - place" "period_ + 1 - place")

# With the rest of its folder, which the library holds in the same object file.
set(copy ${CMAKE_CURRENT_BINARY_DIR}/mutated_schedule.cc)
file(CONFIGURE OUTPUT ${copy} CONTENT "#include \"sim/search/mutants/planted.hpp\"\n#include \"schedule/names.cpp\"\n@code@" @ONLY)

profsim_test_program(mutant_tests profsim_search)
target_sources(mutant_tests PRIVATE ${copy})
