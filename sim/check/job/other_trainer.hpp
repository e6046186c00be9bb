#pragma once

#include "job/detect.hpp"
#include "readers/draft.hpp"

namespace profsim {

/// For input that no reader claims: the draft of a trainer that is not modelled, or nothing if the input is
/// meant as a scenario.
std::optional<Draft> read_other_trainer(const std::vector<ParsedFile>& files, const ShellCommand& arguments,
                                        bool host_is_named);

}  // namespace profsim
