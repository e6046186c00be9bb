#pragma once

#include "job/detect.hpp"
#include "readers/draft.hpp"

namespace profsim {

/// The dialect of the job as a whole. `host_is_set` says that a setting names a scenario's host.
const Dialect& dialect_of(const std::vector<ParsedFile>& files, const ShellCommand& arguments,
                          bool host_is_set);

/// Whether the file is laid over the scenario that the config comes to, rather than over the config.
bool overlays_scenario(const ParsedFile& file);

/// Reads the files that do not overlay the scenario, and then the arguments, into a scenario's document.
Draft translate(const Dialect& dialect, const std::vector<ParsedFile>& files, const ShellCommand& arguments,
                Node settings = Node::map());

/// Overlays a scenario's keys, and closes the gaps that they fill.
void supply(Node& document, Node later);

}  // namespace profsim
