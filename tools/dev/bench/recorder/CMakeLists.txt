add_executable(recorder_bench)
profsim_sources(recorder_bench .)
target_link_libraries(recorder_bench PRIVATE profsim_profiler profsim_trace benchmark::benchmark_main)
