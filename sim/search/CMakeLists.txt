find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

profsim_library(. profsim_sim profsim_testing)
target_link_libraries(profsim_search PRIVATE rapidcheck Threads::Threads)
