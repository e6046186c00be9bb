# These need real PyTorch, which .ci/steps/60-python.sh installs. Without it they are reported as skipped.
add_test(NAME Python.WithRealPyTorchAndLightning COMMAND bash ${PROJECT_SOURCE_DIR}/tests/pytest.sh)
set_tests_properties(Python.WithRealPyTorchAndLightning PROPERTIES SKIP_RETURN_CODE 77 LABELS outside TIMEOUT 1200)
