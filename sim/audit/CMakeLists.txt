find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

profsim_library(. profsim_sim profsim_check)
target_link_libraries(profsim_audit PRIVATE simdjson::simdjson ZLIB::ZLIB)
