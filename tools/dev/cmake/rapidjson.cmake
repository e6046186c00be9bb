find_path(PROFSIM_RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
add_library(profsim_rapidjson INTERFACE)
target_include_directories(profsim_rapidjson SYSTEM INTERFACE ${PROFSIM_RAPIDJSON_INCLUDE_DIR})
# Release 1.1.0 adds an offset to a null pointer on purpose.
target_compile_options(profsim_rapidjson INTERFACE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
