# CI compares what this prints when g++ builds it and when clang++ does.
if(TARGET profsim_search)
  add_executable(event_log)
  profsim_sources(event_log .)
  target_link_libraries(event_log PRIVATE profsim_search)
  target_compile_options(event_log PRIVATE -O0)
endif()
