find_program(PROFSIM_LAYOUT_PYTHON python3)
add_test(NAME Layout.KeepsEachTrainerInItsFolder COMMAND ${PROFSIM_LAYOUT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/layout_test.py)
add_test(NAME Layout.PythonImportsOneWay COMMAND ${PROFSIM_LAYOUT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/python_layout_test.py)

# Each of these compiles a layer's view of the headers with one include that points upwards or sideways.
function(hidden_from layer header)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${layer}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT
       "#if __has_include(\"${header}\")\n#error \"${layer} can see ${header}\"\n#endif\n")
  cmake_path(GET header PARENT_PATH folder)
  if(NOT EXISTS ${PROJECT_BINARY_DIR}/layers/${folder}/${header})
    message(FATAL_ERROR "There is no ${header} to hide")
  endif()
  add_library(layout_${layer} OBJECT ${source})
  target_link_libraries(layout_${layer} PRIVATE profsim_${layer})
endfunction()

hidden_from(policy recorder/recording_device.hpp)
if(TARGET profsim_sim)
  hidden_from(world hosts/host.hpp)
  hidden_from(readers world/world.hpp)
  hidden_from(hosts findings/finding.hpp)
  hidden_from(job recorder/recording_device.hpp)
endif()
