profsim_add_folders(.)
