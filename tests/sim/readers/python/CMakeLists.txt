# The reader's own tests need pytest, and no PyTorch.
add_test(NAME Reader.UnitTests COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)
set_tests_properties(Reader.UnitTests PROPERTIES SKIP_RETURN_CODE 77 LABELS outside TIMEOUT 600)
