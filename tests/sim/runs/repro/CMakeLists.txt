if(TARGET profsim)
  profsim_test_program(repro_tests)
  profsim_runs_command(repro_tests)
endif()
