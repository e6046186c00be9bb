# beside_hydra.py needs Hydra itself, so .ci/steps/60-python.sh runs it.
if(TARGET profsim)
  find_program(PROFSIM_PYTHON3 python3 REQUIRED)
  add_test(NAME Hydra.ConfigsAreComposed
           COMMAND ${PROFSIM_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/composition_test.py $<TARGET_FILE:profsim>)
endif()
