find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(PROFSIM_RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_path(PROFSIM_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
set(yaml_library $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

add_library(profsim_sim STATIC)
profsim_sources(profsim_sim api check document findings hosts query readers result scenario stack testing world)
file(GLOB_RECURSE reader_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/python/profsim_reader/*.py)
add_custom_command(OUTPUT reader_sources.cpp DEPENDS ${reader_sources} readers/python/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/tools/python -DOUTPUT=reader_sources.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/readers/python/embed.cmake VERBATIM)
target_sources(profsim_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/reader_sources.cpp)
target_include_directories(profsim_sim PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_include_directories(profsim_sim SYSTEM PRIVATE ${PROFSIM_RAPIDJSON_INCLUDE_DIR} ${PROFSIM_TOML_INCLUDE_DIR})
target_link_libraries(profsim_sim
  PUBLIC profsim_profiler
  PRIVATE $<BUILD_INTERFACE:profsim_profiler_internals> fmt::fmt ${yaml_library})
# RapidJSON 1.1.0 adds an offset to a null pointer on purpose.
target_compile_options(profsim_sim PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
profsim_publish(sim)

# The headers that the command and the tests share but that are not installed.
add_library(profsim_sim_internals INTERFACE)
target_include_directories(profsim_sim_internals INTERFACE .)
target_link_libraries(profsim_sim_internals INTERFACE profsim_sim profsim_profiler_internals fmt::fmt)

if(PROFSIM_INSTALL)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()

# Parts with a dependency of their own, which a program that embeds the simulator does not need.
if(PROFSIM_BUILD_CLI)
  profsim_add_folders(.)
endif()
