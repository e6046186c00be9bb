# logs.jsonl holds what provoke.py printed on real stacks, and is never edited.
if(TARGET profsim)
  find_program(PROFSIM_PYTHON3 python3 REQUIRED)
  add_test(NAME Explain.KnowsWhatRealStacksPrint
           COMMAND ${PROFSIM_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/explain_test.py $<TARGET_FILE:profsim>)
endif()
