profsim_test_program(cupti_tests fake_cuda trace_reading)
add_dependencies(cupti_tests torch_cpu)
target_compile_definitions(cupti_tests PRIVATE PROFSIM_LIBTORCH="$<TARGET_FILE:torch_cpu>")
