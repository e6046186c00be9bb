include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(ZLIB)
include("${CMAKE_CURRENT_LIST_DIR}/profsim-profiler.cmake")

if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/profsim-cupti.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/profsim-cuda-version.cmake")
  find_package(CUDAToolkit QUIET)
  if(TARGET CUDA::cupti AND CUDAToolkit_VERSION_MAJOR EQUAL profsim_CUDA_MAJOR)
    include("${CMAKE_CURRENT_LIST_DIR}/profsim-cupti.cmake")
  endif()
endif()

# The simulator is optional, so that a program that links the profiler alone does not need its libraries.
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/profsim-sim.cmake")
  find_package(fmt QUIET)
  find_package(yaml-cpp QUIET)
  if(fmt_FOUND AND yaml-cpp_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/profsim-sim.cmake")
  endif()
endif()

foreach(component IN LISTS profsim_FIND_COMPONENTS)
  if(TARGET profsim::${component})
    set(profsim_${component}_FOUND TRUE)
  elseif(profsim_FIND_REQUIRED_${component})
    set(profsim_FOUND FALSE)
    set(profsim_NOT_FOUND_MESSAGE
        "profsim::${component} was not installed, or a library that it needs is missing \
(sim needs fmt and yaml-cpp; cupti needs the major version of the CUDA toolkit that it was built with)")
  endif()
endforeach()
