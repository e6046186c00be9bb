if(NOT PROFSIM_BUILD_CLI)
  return()
endif()

find_package(CLI11 REQUIRED)

add_library(profsim_report STATIC)
profsim_sources(profsim_report report)
target_include_directories(profsim_report PUBLIC .)
target_link_libraries(profsim_report PUBLIC profsim_sim_internals)

add_executable(profsim)
profsim_sources(profsim cli)
target_link_libraries(profsim PRIVATE profsim_report CLI11::CLI11)
target_compile_definitions(profsim PRIVATE PROFSIM_VERSION="${PROJECT_VERSION}")
if(PROFSIM_INSTALL)
  install(TARGETS profsim)
endif()

# A folder here may link more of itself into profsim.
profsim_add_folders(.)
if(PROFSIM_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
  profsim_add_folders(bench)
endif()
