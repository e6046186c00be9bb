find_package(ZLIB REQUIRED)

profsim_library(. profsim_sim profsim_check)
target_link_libraries(profsim_audit PRIVATE profsim_rapidjson ZLIB::ZLIB)
