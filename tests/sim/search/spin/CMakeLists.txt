# It needs Spin and a C compiler, so .ci/steps/40-search.sh runs it, and ctest does not.
if(TARGET profsim_search)
  add_executable(spin_agreement)
  profsim_sources(spin_agreement .)
  target_include_directories(spin_agreement PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(spin_agreement PRIVATE profsim_search)
  target_compile_options(spin_agreement PRIVATE -O0)
endif()
