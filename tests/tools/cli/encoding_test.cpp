#include <gmock/gmock.h>

#include "document/text_file.hpp"
#include "support/command.hpp"
#include "support/text.hpp"

namespace profsim {
namespace {

using support::replaced;
using support::run_profsim;
using testing::HasSubstr;

/// One file of each kind, where WORD is text that the JSON report shows.
const std::vector<std::pair<std::string, std::string>> files_of_each_kind{
    {"job.yaml", "name: WORD\nhost: loop\nloop: {steps: 3}\n"},
    {"job.json", R"({"name": "WORD", "host": "loop", "loop": {"steps": 3}})"
                 "\n"},
    {"job.jsonl", R"({"name": "WORD", "host": "loop", "loop": {"steps": 3}})"
                  "\n"},
    {"job.toml",
     "# WORD\n[job]\ndump_folder = \"WORD\"\n[profiling]\nenable_profiling = true\nprofile_freq = "
     "10\n[training]\nsteps = 10\n"},
    {"job.sh",
     "# WORD\npython pretrain_gpt.py --train-iters 20 --profile --use-pytorch-profiler --tensorboard-dir "
     "WORD/tb\n"}};

std::string report_on(const std::string& name, const std::string& bytes) {
  const support::Scratch folder;
  folder.write(name, bytes);
  const support::CommandRun run = run_profsim(folder, {"check", name, "--format", "json"});
  EXPECT_EQ(run.exit_code, 0) << name << run.err;
  return run.out;
}

/// For a text of Latin-1 bytes.
std::string as_utf16(const std::string& text, bool little_endian) {
  std::string bytes = little_endian ? "\xFF\xFE" : "\xFE\xFF";
  for (const char letter : text)
    bytes += little_endian ? std::string{letter, '\0'} : std::string{'\0', letter};
  return bytes;
}

TEST(Encoding, AByteOrderMarkChangesNoAnswer) {
  for (const auto& [name, text] : files_of_each_kind) {
    const std::string clean = replaced(text, "WORD", "caf\u00E9");
    const std::string report = report_on(name, clean);
    EXPECT_THAT(report, HasSubstr("caf\u00E9"));
    EXPECT_EQ(report_on(name, "\xEF\xBB\xBF" + clean), report);
    const std::string from_windows = replaced(replaced(text, "WORD", "caf\xE9"), "\n", "\r\n");
    for (const bool little_endian : {true, false})
      EXPECT_EQ(report_on(name, as_utf16(from_windows, little_endian)), report);
  }
}

TEST(Encoding, AStrayByteIsShownEscapedAndSpoilsNoOtherText) {
  for (const auto& [name, text] : files_of_each_kind) {
    const std::string report = report_on(name, replaced(text, "WORD", "caf\u00E9-X"));
    EXPECT_EQ(report_on(name, replaced(text, "WORD", "caf\u00E9-\xE9\x81")), replaced(report, "caf\u00E9-X",
                                                                                      "caf\u00E9-"
                                                                                      R"(\\xe9\\x81)"));
  }
}

TEST(Encoding, EveryReportIsUtf8) {
  const support::Scratch folder;
  folder.write(
      "job.yaml",
      replaced(
          "name: W\ndescription: W\nsource: W\nhost: lightning\ntrainer: {max_epochs: 1}\ndata: {train: 9}\n"
          "profiler: {dirpath: W, filename: W, extra_arguments: [W]}\nexpect: {trace_count: 7}\n",
          "W", "caf\xE9"));
  const std::vector<std::vector<std::string>> commands{{"check", "--show-config"},
                                                       {"check", "--format", "json"},
                                                       {"check", "--format", "html"},
                                                       {"check", "--format", "github"},
                                                       {"test", "--junit", "/dev/stdout"},
                                                       {"test", "--format", "json"},
                                                       {"suggest", "--want", "train:3"},
                                                       {"repro"},
                                                       {"fuzz", "--cases", "20", "--seed", "1"}};
  for (std::vector<std::string> command : commands) {
    command.insert(command.begin() + 1, "job.yaml");
    const support::CommandRun run = run_profsim(folder, command);
    EXPECT_NE(run.out, "") << command.front() << run.err;
    EXPECT_EQ(valid_utf8(run.out + run.err), run.out + run.err);
  }
}

TEST(Encoding, UpdateChangesNoOtherByte) {
  const support::Scratch folder;
  const std::string before =
      "# caf\xE9 \x81\r\nname: caf\xC3\xA9\r\nhost: loop\r\nloop: {steps: 3}\r\nexpect:\r\n  trace_count: "
      "5\r\n";
  const std::string after = replaced(before, "count: 5", "count: 0");
  for (const auto& [old_bytes, new_bytes] : {std::pair{before, after},
                                             {as_utf16(before, true), as_utf16(after, true)},
                                             {as_utf16(before, false), as_utf16(after, false)}}) {
    EXPECT_EQ(run_profsim(folder, {"test", "--update", folder.write("job.yaml", old_bytes)}).exit_code, 0);
    EXPECT_EQ(folder.read("job.yaml"), new_bytes);
  }
}

}  // namespace
}  // namespace profsim
