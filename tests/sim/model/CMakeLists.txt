if(TARGET profsim_sim)
  profsim_test_program(sim_tests profsim_sim profsim_testing)
endif()
