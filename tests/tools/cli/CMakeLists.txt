if(TARGET profsim)
  profsim_test_program(cli_tests profsim_report)
  profsim_runs_command(cli_tests)
  find_program(PROFSIM_PYTHON3 python3 REQUIRED)
  add_test(NAME Command.KeepsTextAsTextAndFilesWhole
           COMMAND ${PROFSIM_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/text_and_signals_test.py $<TARGET_FILE:profsim>)
  set(suites fix_harm manual outputs outside_values secrets watch_process)
  foreach(name IN LISTS suites)
    add_test(NAME Command.${name} COMMAND ${PROFSIM_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(Command.${name} PROPERTIES
      ENVIRONMENT "PROFSIM=$<TARGET_FILE:profsim>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/sim/check/scan")
  endforeach()
endif()
