add_test(NAME Setup.ChoosesAToolchain COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.sh)
