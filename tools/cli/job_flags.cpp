#include "cli/job_flags.hpp"

#include <iostream>
#include <sstream>

#include "scenario/values.hpp"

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

std::vector<Code> ignored_codes(const std::vector<std::string>& values) {
  std::vector<Code> codes;
  for (const std::string& value : values) {
    std::istringstream parts(value);
    for (std::string part; std::getline(parts, part, ',');) {
      codes.push_back(as<Code>({.kind = Node::Kind::scalar, .text = part, .key = "--ignore"}));
    }
  }
  return codes;
}

}  // namespace profsim
