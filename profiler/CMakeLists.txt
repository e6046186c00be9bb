find_package(Boost 1.74 REQUIRED)

add_library(profsim_profiler STATIC)
profsim_sources(profsim_profiler src)
target_include_directories(profsim_profiler PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(profsim_profiler PRIVATE $<BUILD_INTERFACE:Boost::headers>)
profsim_publish(profiler)

# The headers that the layers above share but that are not installed.
add_library(profsim_profiler_internals INTERFACE)
target_include_directories(profsim_profiler_internals INTERFACE src)
target_link_libraries(profsim_profiler_internals INTERFACE profsim_profiler)

if(PROFSIM_INSTALL)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
