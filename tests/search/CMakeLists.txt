if(TARGET profsim_search)
  profsim_test_program(search_tests profsim_search)
  profsim_runs_command(search_tests)
  # The linker may take this copy of RapidJSON, which adds an offset to a null pointer on purpose.
  target_compile_options(search_tests PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
endif()
