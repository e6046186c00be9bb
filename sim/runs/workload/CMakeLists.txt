set(module_folder ${CMAKE_INSTALL_LIBDIR}/profsim)
file(RELATIVE_PATH module_folder_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/profsim)

add_library(profsim_workload STATIC)
profsim_sources(profsim_workload network)
profsim_include_folder(profsim_workload PUBLIC .)
target_link_libraries(profsim_workload PUBLIC profsim_profiler profsim_recorder PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(profsim_workload PRIVATE PROFSIM_MODULE_FOLDER="${module_folder_from_program}")

if(NOT TARGET profsim_cupti)
  return()
endif()

# One file does not need CMake's CUDA language, whose checks would add seconds to every first build.
if(NOT DEFINED PROFSIM_NVCC_STATUS)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -E -x cu /dev/null OUTPUT_QUIET ERROR_QUIET RESULT_VARIABLE status)
  set(PROFSIM_NVCC_STATUS ${status} CACHE INTERNAL "0 if nvcc accepts the host compiler")
endif()
if(NOT PROFSIM_NVCC_STATUS EQUAL 0)
  unset(PROFSIM_NVCC_STATUS CACHE)
  if(NOT PROFSIM_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "The CUDA workloads need an nvcc that accepts the host compiler")
  endif()
  message(WARNING "The CUDA workloads are not built: nvcc is missing, or refuses the host compiler")
  return()
endif()

# Machine code for the A100, the H100 and this machine's GPU, and PTX for the rest. PTX alone would not do, since a
# driver older than the toolkit cannot compile it.
set(architectures -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_75,code=sm_80 -gencode=arch=compute_75,code=sm_90)
set(PROFSIM_NVCC_FLAGS "$<$<BOOL:${PROFSIM_HAS_DRIVER}>:-arch=native>" CACHE STRING "More flags for nvcc")
add_custom_command(OUTPUT launch.o DEPENDS cuda/launch.cu cuda/launch.hpp network/kernels.hpp
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -Xcompiler=-fPIC ${architectures} ${PROFSIM_NVCC_FLAGS}
          $<$<BOOL:${PROFSIM_WERROR}>:-Werror=all-warnings>
          -I${CMAKE_CURRENT_SOURCE_DIR}/.. -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda/launch.cu -o launch.o
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(profsim_cuda MODULE ${CMAKE_CURRENT_BINARY_DIR}/launch.o)
profsim_sources(profsim_cuda cuda)
profsim_include_folder(profsim_cuda PRIVATE .)
target_link_libraries(profsim_cuda PRIVATE profsim_cupti profsim_recorder CUDA::cudart_static)
# With the C interface in it, the GPU bundle can record a PyTorch model through ctypes.
target_link_options(profsim_cuda PRIVATE LINKER:-u,profsim_start)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(profsim_cuda PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(profsim_cuda PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:profsim> BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON)
if(PROFSIM_INSTALL)
  install(TARGETS profsim_cuda LIBRARY DESTINATION ${module_folder} OPTIONAL)
endif()
