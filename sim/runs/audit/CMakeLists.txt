find_package(ZLIB REQUIRED)

profsim_library(. profsim_sim profsim_job)
target_link_libraries(profsim_audit PRIVATE profsim_rapidjson ZLIB::ZLIB)
# RapidJSON inlines its loops only without assertions, and is then twice as fast.
target_compile_definitions(profsim_audit PRIVATE $<$<NOT:$<CONFIG:Debug>>:NDEBUG>)
set_target_properties(profsim_audit PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
