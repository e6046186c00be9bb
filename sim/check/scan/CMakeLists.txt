profsim_library(. profsim_sim profsim_query profsim_sites)
