add_library(profsim_repro STATIC)
profsim_sources(profsim_repro .)
target_link_libraries(profsim_repro PUBLIC profsim_sim_internals)
