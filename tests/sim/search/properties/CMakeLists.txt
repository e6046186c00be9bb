if(TARGET profsim_search)
  profsim_test_program(search_tests profsim_search profsim_query profsim_rapidjson)
  profsim_runs_command(search_tests)
endif()
