#include <gmock/gmock.h>
#include <unistd.h>

#include "support/command.hpp"

namespace profsim {
namespace {

/// Each line of flags.txt is a command, one of its flags, and that flag's choices.
TEST(ReleasedCommands, KeepEveryFlagAndChoice) {
  std::ifstream lines(PROFSIM_SOURCE_DIR "/tests/released/flags.txt");
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    std::istringstream words(line);
    std::string command;
    std::string flag;
    words >> command >> flag;
    const std::string help = support::run_profsim({}, {command, "--help"}).out;
    const std::size_t start = help.find("  " + flag + " ");
    ASSERT_NE(start, std::string::npos) << line;
    const std::string flag_line = help.substr(start, help.find('\n', start + 1) - start + 1);
    for (std::string choice; words >> choice;)
      EXPECT_THAT(flag_line, testing::ContainsRegex("[ |]" + choice + "[ |\n]")) << line;
  }
  EXPECT_GT(count, 50);
}

TEST(ReleasedCommands, KeepEveryDocumentedScript) {
  const std::filesystem::path root = PROFSIM_SOURCE_DIR;
  for (const char* script :
       {".ci/run", "tools/run", "tools/test", "tools/test-gpu", "tools/dev/bench/run",
        "tools/dev/conformance/run", "tests/sim/hosts/recorded/record", "tests/sim/readers/fuzz/run"}) {
    EXPECT_EQ(access((root / script).c_str(), X_OK), 0) << script;
  }
  for (const char* script : {"tools/dev/conformance/sample.py", "tools/dev/conformance/observe.py",
                             "tools/dev/conformance/conform.py", "tools/dev/bench/recorder/beside_torch.py",
                             "tools/dev/bench/search/beside_peers.py", ".ci/steps/60-python.sh"}) {
    EXPECT_TRUE(std::filesystem::is_regular_file(root / script)) << script;
  }
}

}  // namespace
}  // namespace profsim
