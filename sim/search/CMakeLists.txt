find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

add_library(profsim_search STATIC)
profsim_sources(profsim_search src)
target_include_directories(profsim_search PUBLIC src)
target_link_libraries(profsim_search PUBLIC profsim_sim_internals PRIVATE rapidcheck Threads::Threads)
