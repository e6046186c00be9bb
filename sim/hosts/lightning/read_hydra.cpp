#include <fmt/format.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/lightning/config.hpp"
#include "readers/hydra/compose.hpp"
#include "readers/hydra/primary.hpp"
#include "readers/hydra/search_path.hpp"
#include "readers/references.hpp"

namespace profsim::hosts::lightning {
namespace {

constexpr std::string_view compose_advice =
    "to check what Hydra itself composes: python YOUR_SCRIPT.py YOUR_OVERRIDES --cfg job | profsim check -";

/// Groups that by convention hold nothing of the trainer's.
constexpr auto unrelated_groups =
    words("model", "module", "data", "datamodule", "dataset", "optimizer", "scheduler", "lr_scheduler",
          "loss", "logger", "paths", "extras", "transforms");

Node compose_config(const Config& input, Draft& draft) {
  const bool makes_trainer =
      !input.documents.empty() && has_any(input.documents.front(), {"trainer._target_"});
  hydra::Composition composed = hydra::compose(input.documents, input.command, makes_trainer);
  draft.files.insert(draft.files.end(), composed.files.begin(), composed.files.end());
  draft.notes.insert(draft.notes.end(), composed.notes.begin(), composed.notes.end());
  // With no profiler in sight, a group that was not read may be the one that adds it.
  const bool shows_profiler = holds_key(composed.config, "profiler");
  std::vector<std::string> passed_over;
  for (const hydra::Obstacle& obstacle : composed.obstacles) {
    if (shows_profiler && std::ranges::count(unrelated_groups, obstacle.absent_group) > 0) {
      if (std::ranges::count(passed_over, obstacle.absent_group) == 0)
        passed_over.push_back(obstacle.absent_group);
      continue;
    }
    const Node source{.position = obstacle.position};
    draft.cannot_tell(fmt::format("{} ({})", obstacle.reason, compose_advice),
                      obstacle.position.source ? &source : nullptr);
    // What was composed may be overridden by what was not.
    return Node::map();
  }
  if (!passed_over.empty()) {
    draft.notes.push_back(
        fmt::format("the folders of Hydra's groups {} are not there, and are taken to leave the "
                    "trainer as it is",
                    joined(passed_over)));
  }
  if (!shows_profiler && folded(hydra::program_text(input.command)).find("profiler") != std::string::npos) {
    draft.cannot_tell(
        fmt::format(
            "the config has no profiler, but {} mentions a profiler; run the job under 'profsim watch'",
            hydra::program_file(input.command).value_or("").string()),
        nullptr);
  }
  resolve_references(composed.config);
  return std::move(composed.config);
}

void read_hydra(Config input, Draft& draft) {
  input.tree = compose_config(input, draft);
  read_job(input, Style::hydra, false, draft);
}

Claim claim_hydra_document(const Node& map) {
  const Node* defaults = map.find("defaults");
  return holds_key(map, "_target_") || (defaults != nullptr && defaults->is_list()) ||
                 has_any(map, {"hydra", hydra::package_key})
             ? Claim::strong
             : Claim::none;
}

Claim claim_hydra_command(const ShellCommand& command) {
  return has_word_starting(command, {"trainer.", "+trainer.", "++trainer."}) || hydra::runs_hydra(command)
             ? Claim::fair
             : Claim::none;
}

}  // namespace

Dialect hydra_dialect() {
  return {.name = "hydra",
          .reader = ConfigReader{.claim_document = claim_hydra_document,
                                 .claim_toml = in_every_job<Claim::none>,
                                 .claim_command = claim_hydra_command,
                                 .overlay = overlay,
                                 .read = read_hydra},
          .can_write = [](const Scenario& before,
                          const Scenario& after) { return can_write(Style::hydra, before, after); },
          .write = [](const Scenario& before, const Scenario& after,
                      ConfigEditor& editor) { write_change(Style::hydra, before, after, editor); },
          .write_without_drop_in = stock_profiler_in_hydra,
          .holds_schedule = true};
}

}  // namespace profsim::hosts::lightning
