find_package(rapidcheck REQUIRED)

add_executable(drawing_bench)
profsim_sources(drawing_bench .)
target_link_libraries(drawing_bench PRIVATE profsim_search rapidcheck benchmark::benchmark_main)
