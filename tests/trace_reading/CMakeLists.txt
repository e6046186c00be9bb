# Reads traces back for the suites that write them. It shares no code with the writer.
find_package(ZLIB REQUIRED)
add_library(trace_reading STATIC)
profsim_sources(trace_reading .)
target_include_directories(trace_reading PUBLIC ..)
target_link_libraries(trace_reading PUBLIC profsim_profiler PRIVATE ZLIB::ZLIB)
target_compile_options(trace_reading PRIVATE -O0)
# RapidJSON 1.1.0 adds to a null pointer before its stack first grows.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=.*undefined")
  target_compile_options(trace_reading PRIVATE -fno-sanitize=pointer-overflow)
endif()
