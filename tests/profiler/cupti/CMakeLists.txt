if(NOT TARGET profsim_cupti)
  add_test(NAME Cupti.NeedsTheToolkit COMMAND ${CMAKE_COMMAND} -E echo "skipped: built without CUDA")
  set_tests_properties(Cupti.NeedsTheToolkit PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

# Stands in for the calls that need a driver. The real libcupti still parses the records.
add_library(fake_cuda OBJECT)
profsim_sources(fake_cuda fake)
target_include_directories(fake_cuda PUBLIC fake)
target_link_libraries(fake_cuda PUBLIC profsim_cupti CUDA::cupti ${CMAKE_DL_LIBS})
# The back end looks the driver's functions up by name.
target_link_options(fake_cuda INTERFACE -rdynamic)

add_library(torch_cpu SHARED libtorch/stand_in.cpp)

add_subdirectory(suite)

# A sanitizer's own memory would hide the recorder's.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_executable(cupti_memory)
  profsim_sources(cupti_memory memory)
  target_link_libraries(cupti_memory PRIVATE fake_cuda trace_reading)
  add_test(NAME Cupti.TenMillionRecordsStayUnderTheCap COMMAND cupti_memory 32)
endif()
