#include <gmock/gmock.h>

#include "findings/finding.hpp"
#include "support/command.hpp"

namespace profsim {
namespace {

TEST(Docs, ShowTheDiagramsThatTheMachinePrints) {
  const support::Scratch folder;
  const std::string page = support::contents_of(PROFSIM_SOURCE_DIR "/docs/machine.md");
  for (const std::string table : {"recorder", "upstream", "safe"}) {
    const std::string diagram = support::run_profsim(folder, {"machine", "--table", table}).out;
    EXPECT_THAT(page, testing::HasSubstr("```mermaid\n" + diagram + "```"));
  }
  EXPECT_THAT(support::run_profsim(folder, {"machine", "--format", "graphviz"}).out,
              testing::HasSubstr(R"(upstream_RECORD -> upstream_WARMUP [label="WARMUP / warn, stop"];)"));
}

TEST(Docs, NameEveryFinding) {
  std::string pages;
  for (const auto& entry : std::filesystem::directory_iterator(PROFSIM_SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md") pages += support::contents_of(entry.path());
  }
  for (const Code code : all_of<Code>) {
    EXPECT_NE(pages.find("`" + std::string(name(code)) + "`"), std::string::npos) << name(code);
  }
}

}  // namespace
}  // namespace profsim
