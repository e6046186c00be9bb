find_program(PROFSIM_PAGE_PYTHON python3)
if(TARGET profsim AND PROFSIM_PAGE_PYTHON)
  add_test(NAME Page.WorksInABrowser
           COMMAND ${PROFSIM_PAGE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py $<TARGET_FILE:profsim>)
  set_tests_properties(Page.WorksInABrowser PROPERTIES SKIP_RETURN_CODE 77 LABELS outside TIMEOUT 300)
endif()
