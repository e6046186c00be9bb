#include <memory>

#include "cli/command.hpp"
#include "document/emit.hpp"
#include "hosts/key_reference.hpp"

namespace profsim {
namespace {

Verdict run_schema(const std::string& format) {
  print(format == "markdown" ? key_tables() : to_json(scenario_schema()) + "\n");
  return Verdict::passed;
}

const Subcommand schema_command("schema", Task::other, "Print a JSON Schema of scenario files, for editors",
                                [](Flags& flags) {
                                  const auto format = std::make_shared<std::string>();
                                  flags.format(*format, {"json", "markdown"});
                                  return Subcommand::Run([format] { return run_schema(*format); });
                                });

}  // namespace
}  // namespace profsim
