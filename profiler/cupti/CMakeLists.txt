add_library(profsim_cupti STATIC)
profsim_sources(profsim_cupti .)
target_link_libraries(profsim_cupti PUBLIC profsim_profiler
  PRIVATE $<BUILD_INTERFACE:profsim_recorder> CUDA::cupti ${CMAKE_DL_LIBS})
profsim_publish(cupti)

if(PROFSIM_INSTALL)
  # The record structs differ between major versions, so a consumer must find the same one.
  file(CONFIGURE OUTPUT profsim-cuda-version.cmake CONTENT "set(profsim_CUDA_MAJOR ${CUDAToolkit_VERSION_MAJOR})\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/profsim-cuda-version.cmake
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/profsim)
endif()
