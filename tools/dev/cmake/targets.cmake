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

# profsim_common_headers(<name> <header>...) precompiles what nearly every unit of some targets includes.
# Those targets then call profsim_reuse_headers(), and must have the same options as <name>.
function(profsim_common_headers name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL)
  profsim_sources(${name})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  target_sources(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

function(profsim_reuse_headers target name)
  if(TARGET ${name})
    target_precompile_headers(${target} REUSE_FROM ${name})
    # Where its options differ after all, gcc reads the headers as text.
    target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
  endif()
endfunction()

# Lets a target include "<folder's name>/header.hpp" and none of that folder's neighbours: its include root is a
# folder in the build tree that holds one link.
function(profsim_include_folder target scope folder)
  get_filename_component(folder "${folder}" ABSOLUTE)
  cmake_path(GET folder FILENAME name)
  set(root "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${folder}" "${root}/${name}" SYMBOLIC)
  target_include_directories(${target} ${scope} "${root}")
endfunction()

# profsim_layer(<library> <folder> <what it uses>...) makes a folder one layer of a library. Its code compiles with
# only its own headers and those of what it uses in sight, so an include that points upwards fails.
# The target profsim_<folder's name> shows its headers to the layers above, and profsim_<name>_objects builds it.
function(profsim_layer library folder)
  cmake_path(GET folder FILENAME name)
  add_library(profsim_${name} INTERFACE)
  profsim_include_folder(profsim_${name} INTERFACE ${folder})
  target_link_libraries(profsim_${name} INTERFACE ${ARGN})
  add_library(profsim_${name}_objects OBJECT)
  profsim_sources(profsim_${name}_objects ${folder})
  profsim_reuse_headers(profsim_${name}_objects profsim_sim_headers)
  target_link_libraries(profsim_${name}_objects PRIVATE profsim_${name})
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:profsim_${name}_objects>)
endfunction()

# profsim_library(<folder> <what it uses>...) is the same for a layer that is a library by itself.
function(profsim_library folder)
  get_filename_component(path "${folder}" ABSOLUTE)
  cmake_path(GET path FILENAME name)
  add_library(profsim_${name} STATIC)
  profsim_sources(profsim_${name} ${folder})
  profsim_reuse_headers(profsim_${name} profsim_sim_headers)
  profsim_include_folder(profsim_${name} PUBLIC ${folder})
  target_link_libraries(profsim_${name} PUBLIC ${ARGN})
endfunction()

# Compiles the sources of a Python package into a target, as text.
function(profsim_embed_python target path)
  cmake_path(ABSOLUTE_PATH path)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME package)
  set(script ${PROJECT_SOURCE_DIR}/tools/dev/cmake/embed_python.cmake)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/${package}/*.py)
  add_custom_command(OUTPUT ${package}.cpp DEPENDS ${sources} ${script}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DPACKAGE=${package} -DOUTPUT=${package}.cpp -P ${script} VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${package}.cpp)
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
