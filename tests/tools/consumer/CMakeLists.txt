if(NOT TARGET profsim OR NOT PROFSIM_INSTALL)
  return()
endif()

foreach(way IN ITEMS installed subdirectory fetched)
  add_test(NAME Consumer.${way}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/build.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(Consumer.${way} PROPERTIES LABELS outside SKIP_RETURN_CODE 77 TIMEOUT 1200 COST 100)
endforeach()

# Never built here. It gives the linter the consumer's compile commands.
add_library(consumer_for_linting OBJECT EXCLUDE_FROM_ALL)
profsim_sources(consumer_for_linting project)
target_link_libraries(consumer_for_linting PRIVATE profsim_sim GTest::gtest)
target_compile_definitions(consumer_for_linting PRIVATE SCENARIOS="")
