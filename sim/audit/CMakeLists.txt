find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_library(profsim_audit STATIC)
profsim_sources(profsim_audit .)
target_link_libraries(profsim_audit PUBLIC profsim_sim_internals PRIVATE simdjson::simdjson ZLIB::ZLIB)
