if(TARGET profsim)
  profsim_test_program(config_tests profsim_sim_internals)
  profsim_runs_command(config_tests)
endif()
