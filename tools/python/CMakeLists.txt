# Built by pip alone, through the pyproject.toml at the top of the project.
if(NOT SKBUILD)
  return()
endif()

find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(profsim_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS)
profsim_sources(profsim_native native)
profsim_include_folder(profsim_native PRIVATE .)
target_link_libraries(profsim_native PRIVATE profsim_report)
set_target_properties(profsim_native PROPERTIES OUTPUT_NAME _native)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # PyTorch has a fmt of its own, and neither may pick up the other's symbols.
  target_link_options(profsim_native PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(NOT PROFSIM_STATIC)
  # Libraries from outside the system's folders, such as a conda environment's, are found where they were.
  set_target_properties(profsim profsim_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/profiler/python/profsim DESTINATION . PATTERN __pycache__ EXCLUDE)
install(TARGETS profsim_native LIBRARY DESTINATION profsim)
install(TARGETS profsim RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
