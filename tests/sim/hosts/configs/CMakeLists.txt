if(TARGET profsim)
  profsim_test_program(config_tests profsim_sim profsim_query)
  profsim_runs_command(config_tests)
endif()
