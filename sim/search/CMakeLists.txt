find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

add_library(profsim_search STATIC)
profsim_sources(profsim_search .)
target_link_libraries(profsim_search PUBLIC profsim_sim_internals PRIVATE rapidcheck Threads::Threads)
