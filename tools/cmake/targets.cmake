# Adds the .cpp files under the given folders to a target, and gives it the project's compile options.
function(profsim_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    target_sources(${target} PRIVATE ${sources})
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH parent)
      cmake_path(RELATIVE_PATH parent BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
      string(MAKE_C_IDENTIFIER "${parent}" group)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${PROFSIM_UNITY} UNITY_BUILD_MODE GROUP POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition;-Wno-subobject-linkage>"
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>")
  if(PROFSIM_WERROR)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
  endif()
endfunction()

# Makes profsim_<name> available as profsim::<name>, in the build tree and once installed.
# Each library has an export file of its own, so that a consumer needs only the dependencies of what it links.
function(profsim_publish name)
  add_library(profsim::${name} ALIAS profsim_${name})
  set_target_properties(profsim_${name} PROPERTIES EXPORT_NAME ${name})
  if(PROFSIM_INSTALL)
    install(TARGETS profsim_${name} EXPORT profsim-${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT profsim-${name} NAMESPACE profsim:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/profsim)
  endif()
endfunction()

# Adds each folder directly under `parent` that has a CMakeLists.txt.
function(profsim_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    cmake_path(NORMAL_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()
