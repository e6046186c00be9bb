include(CMakePackageConfigHelpers)
write_basic_package_version_file(profsimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES tools/dev/cmake/profsimConfig.cmake ${PROJECT_BINARY_DIR}/profsimConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/profsim)
