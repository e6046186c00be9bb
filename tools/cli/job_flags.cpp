#include "cli/job_flags.hpp"

#include <iostream>

namespace profsim {

void JobFlags::declare(Flags& flags) {
  flags.positional("FILE", files,
                   "A Python script or notebook, a trainer's config, a launch script or a scenario; later "
                   "files overlay earlier ones, and "
                   "- is standard input",
                   false);
  flags.option("--set", settings, "Set a scenario key, as in data.train=100");
  flags.choice("--host", host, host_choices(), "Read the input as this host's, whatever it looks like");
  flags.take_trailing_arguments();
}

Job JobFlags::load() const { return load_job_files(files, settings, std::cin, launch()); }

}  // namespace profsim
