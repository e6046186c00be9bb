find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(PROFSIM_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
if(PROFSIM_STATIC)
  set(fmt_library fmt::fmt-header-only)
  find_library(yaml_library libyaml-cpp.a REQUIRED NO_CACHE)
else()
  set(fmt_library fmt::fmt)
  set(yaml_library $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
endif()

if(PROFSIM_PRECOMPILE)
  profsim_common_headers(profsim_sim_headers <fmt/format.h> <algorithm> <array> <filesystem> <functional> <map>
                         <memory> <optional> <set> <span> <string> <variant> <vector>)
  target_link_libraries(profsim_sim_headers PRIVATE ${fmt_library})
endif()

add_library(profsim_sim STATIC)
target_include_directories(profsim_sim PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api/include>)
target_link_libraries(profsim_sim PUBLIC profsim_profiler PRIVATE ${fmt_library} ${yaml_library})
profsim_sources(profsim_sim api)
target_link_libraries(profsim_sim PRIVATE $<BUILD_INTERFACE:profsim_testing>)
profsim_publish(sim)

# One way down. docs/contributing.md says what each layer is for.
profsim_layer(profsim_sim document       ${fmt_library})
profsim_layer(profsim_sim model/stack    profsim_document)
profsim_layer(profsim_sim model/scenario profsim_stack profsim_schedule)
profsim_layer(profsim_sim readers        profsim_scenario)
profsim_layer(profsim_sim model/world    profsim_scenario profsim_policy)
profsim_layer(profsim_sim model/result   profsim_world)
profsim_layer(profsim_sim hosts          profsim_result profsim_readers)
profsim_layer(profsim_sim check/findings profsim_hosts)
profsim_layer(profsim_sim check/job      profsim_findings)
profsim_layer(profsim_sim check/sites    profsim_job)
profsim_layer(profsim_sim check/query    profsim_job)
profsim_layer(profsim_sim check/testing  profsim_job)

target_include_directories(profsim_document INTERFACE api/include)
target_link_libraries(profsim_document_objects PRIVATE ${yaml_library} profsim_rapidjson)

target_include_directories(profsim_readers_objects SYSTEM PRIVATE ${PROFSIM_TOML_INCLUDE_DIR})
profsim_embed_python(profsim_readers_objects readers/python/profsim_reader)

if(PROFSIM_INSTALL)
  install(DIRECTORY api/include/ TYPE INCLUDE)
endif()

# Parts with a dependency of their own, which a program that embeds the simulator does not need.
if(PROFSIM_BUILD_CLI)
  add_subdirectory(check/scan)
  add_subdirectory(search)
  add_subdirectory(runs)
endif()
