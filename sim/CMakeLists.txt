find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(PROFSIM_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
set(yaml_library $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

add_library(profsim_sim STATIC)
target_include_directories(profsim_sim PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(profsim_sim PUBLIC profsim_profiler PRIVATE fmt::fmt ${yaml_library})
profsim_sources(profsim_sim api)
target_link_libraries(profsim_sim PRIVATE $<BUILD_INTERFACE:profsim_testing>)
profsim_publish(sim)

# One way down. docs/development.md says what each layer is for.
profsim_layer(profsim_sim document fmt::fmt)
profsim_layer(profsim_sim stack    profsim_document)
profsim_layer(profsim_sim scenario profsim_stack profsim_schedule)
profsim_layer(profsim_sim readers  profsim_scenario)
profsim_layer(profsim_sim world    profsim_scenario profsim_policy)
profsim_layer(profsim_sim result   profsim_world)
profsim_layer(profsim_sim hosts    profsim_result profsim_readers)
profsim_layer(profsim_sim findings profsim_hosts)
profsim_layer(profsim_sim check    profsim_findings)
profsim_layer(profsim_sim query    profsim_check)
profsim_layer(profsim_sim testing  profsim_check)

target_include_directories(profsim_document INTERFACE include)
target_link_libraries(profsim_document_objects PRIVATE ${yaml_library} profsim_rapidjson)

target_include_directories(profsim_readers_objects SYSTEM PRIVATE ${PROFSIM_TOML_INCLUDE_DIR})
profsim_embed_python(profsim_readers_objects profsim_reader)

if(PROFSIM_INSTALL)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()

# Parts with a dependency of their own, which a program that embeds the simulator does not need.
if(PROFSIM_BUILD_CLI)
  profsim_add_folders(.)
endif()
