profsim_library(. profsim_sim profsim_hosts profsim_workload profsim_trace)
