// Any bytes must give a job or an InputError, and a job must be simulated, diagnosed and written back.
#include <cstdio>
#include <cstdlib>

#include "document/emit.hpp"
#include "document/text_file.hpp"
#include "document/values.hpp"
#include "findings/diagnose.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/simulate.hpp"
#include "job/job.hpp"
#include "testing/expectation.hpp"

namespace profsim {
namespace {

void use(const Job& job) {
  const Result result = simulate(job.scenario, {.budget = 200});
  const Node outcome = outcome_tree(result, diagnose(job.scenario, result));
  if (const Node* expect = given(job.document, "expect")) compare(*expect, outcome);
}

void require_round_trip(const Scenario& scenario) {
  const std::string yaml = to_yaml(scenario_tree(scenario));
  try {
    if (to_yaml(scenario_tree(load_job({{yaml, Position::in("written.yaml")}}).scenario)) == yaml) return;
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  std::fprintf(stderr, "this does not read back as it was written:\n%s", yaml.c_str());
  std::abort();
}

/// The first byte picks how the rest is given, since a file's name can decide its reader.
void read_input(unsigned char form, const std::string& bytes) {
  constexpr std::array names{"job.yaml", "job.jsonl", "job.toml", "job.sh"};
  const std::size_t choice = form % (names.size() + 1);
  const Position origin = Position::in(names.at(choice % names.size()));
  const Job job = choice == names.size() ? load_job({{"host: loop", origin}}, {bytes})
                                         : load_job({{decode_text(bytes, origin).text, origin, choice == 1}});
  require_round_trip(job.scenario);
  use(job);
}

}  // namespace
}  // namespace profsim

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, std::size_t size) {
  try {
    if (size > 0) profsim::read_input(data[0], std::string(data + 1, data + size));
  } catch (const profsim::InputError&) {
    return 0;  // the right answer to bad input
  }
  return 0;
}
