if(TARGET profsim)
  profsim_test_program(cli_tests profsim_report)
  profsim_runs_command(cli_tests)
  find_program(PROFSIM_PYTHON3 python3 REQUIRED)
  add_test(NAME Command.KeepsTextAsTextAndFilesWhole
           COMMAND ${PROFSIM_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/text_and_signals_test.py $<TARGET_FILE:profsim>)
endif()
