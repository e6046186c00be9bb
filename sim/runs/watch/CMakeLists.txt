profsim_library(. profsim_sim profsim_readers)
profsim_embed_python(profsim_watch profsim_watch)
