# Reads traces back for the suites that write them. It shares no code with the writer.
find_package(ZLIB REQUIRED)
add_library(trace_reading STATIC)
profsim_sources(trace_reading .)
target_include_directories(trace_reading PUBLIC .. ../..)
target_link_libraries(trace_reading PUBLIC profsim_profiler PRIVATE profsim_rapidjson ZLIB::ZLIB)
target_compile_options(trace_reading PRIVATE -O0)
