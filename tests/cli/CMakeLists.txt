if(TARGET profsim)
  profsim_test_program(cli_tests profsim_report)
  profsim_runs_command(cli_tests)
endif()
