# What was written for release 0.1.0, or by it, keeps working. Add to these files, and change none.
if(TARGET profsim)
  profsim_test_program(released_tests profsim_report)
  profsim_runs_command(released_tests)
endif()
