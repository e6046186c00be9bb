# Boost 1.74's MSM does not compile as C++20.
find_package(Boost 1.81 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(profsim_profiler STATIC)
profsim_sources(profsim_profiler src)
target_include_directories(profsim_profiler PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(profsim_profiler PRIVATE $<BUILD_INTERFACE:Boost::headers> Threads::Threads ZLIB::ZLIB)
profsim_publish(profiler)

# The headers that the layers above share but that are not installed.
add_library(profsim_profiler_internals INTERFACE)
target_include_directories(profsim_profiler_internals INTERFACE src)
target_link_libraries(profsim_profiler_internals INTERFACE profsim_profiler)

set(PROFSIM_CUDA AUTO CACHE STRING "Build profsim::cupti and the CUDA workloads: AUTO, ON or OFF")
if(PROFSIM_CUDA)
  find_package(CUDAToolkit 12 QUIET GLOBAL)
  if(CUDAToolkit_FOUND AND TARGET CUDA::cupti)
    add_subdirectory(cupti)
  elseif(PROFSIM_CUDA STREQUAL "AUTO")
    message(STATUS "profsim::cupti is not built: no CUDA toolkit of version 12 or later with CUPTI was found")
  else()
    message(FATAL_ERROR "PROFSIM_CUDA needs a CUDA toolkit of version 12 or later with CUPTI: set CUDAToolkit_ROOT")
  endif()
endif()

if(PROFSIM_INSTALL)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
