"""Where people keep their numbers: config files, OmegaConf, Hydra, and flags that fill a dataclass."""
