#pragma once

#include <string>
#include <vector>

#include "document/edit/patch.hpp"
#include "readers/shell/script.hpp"

// Ways to rewrite a script's text so that one of its commands gets other words. Variables and quotes can undo
// any of them, so the caller reads each back. The least changed come first.
namespace profsim {

struct ScriptProposal {
  std::string file;
  std::string text;
};
using ScriptProposals = std::vector<ScriptProposal>;

ScriptProposals propose_word(Patch& patch, const ShellCommand& command, std::size_t index,
                             const std::string& text);
ScriptProposals propose_removal(Patch& patch, const ShellCommand& command, std::size_t index,
                                std::size_t count);
/// The words come before the one at `index`, which may be the command's length.
ScriptProposals propose_insertion(Patch& patch, const ShellCommand& command, std::size_t index,
                                  const std::vector<std::string>& words);

}  // namespace profsim
