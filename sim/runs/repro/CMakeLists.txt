profsim_library(. profsim_sim profsim_job)
