if(TARGET profsim)
  profsim_test_program(config_tests profsim_sim profsim_query)
  profsim_runs_command(config_tests)
  find_program(PROFSIM_PYTHON3 python3 REQUIRED)
  add_test(NAME Launches.AreReadAsTheTrainersReadThem
           COMMAND ${PROFSIM_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/launches_test.py $<TARGET_FILE:profsim>)
endif()
