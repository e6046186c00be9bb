#include <fmt/format.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/lightning/config.hpp"
#include "hosts/lightning/find_objects.hpp"
#include "hosts/lightning/trainer_options.hpp"
#include "readers/hydra/compose.hpp"
#include "readers/hydra/primary.hpp"
#include "readers/hydra/search_path.hpp"
#include "readers/mentions.hpp"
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

/// Whether what was given speaks for Lightning, even though it could not be composed.
bool shows_lightning(const Config& input) {
  const auto shows = [](const Node& document) {
    return names_lightning(document) ||
           std::ranges::any_of(find_trainers(document), [](const FoundTrainer& trainer) {
             return trainer.options != nullptr && are_lightnings(*trainer.options);
           });
  };
  return std::ranges::any_of(input.documents, shows) ||
         hydra::program_text(input.command).find("lightning") != std::string::npos;
}

/// Of the overrides of `trainer.*`, how many more are options of Lightning's Trainer than are not.
int lead_of_own_options(const ShellCommand& command) {
  constexpr std::string_view section = "trainer.";
  int lead = 0;
  for (const Word& word : command) {
    const std::size_t start = word.text.find_first_not_of('+');
    if (start == std::string::npos || !word.text.substr(start).starts_with(section) ||
        word.text.find('=') == std::string::npos)
      continue;
    const std::string key = word.text.substr(start + section.size());
    lead += find_trainer_option(key.substr(0, key.find_first_of(".="))) != nullptr ? 1 : -1;
  }
  return lead;
}

void read_hydra(Config input, Draft& draft) {
  input.tree = compose_config(input, draft);
  // Many trainers use Hydra, so a config that cannot be composed is not Lightning's by default.
  if (input.tree.items.empty() && has_any(draft.tree, {"unknown"}) && !draft.host_is_named() &&
      !shows_lightning(input)) {
    const int lead = lead_of_own_options(input.command);
    if (lead < 0)
      return give_up_on_trainer("these overrides are for a trainer that profsim does not model",
                                mentions_in(input.command), draft);
    if (lead == 0) {
      draft.is_of_other_trainer = true;
      draft.set("host", Node::string("script"));
      return draft.set("script", Node::list());
    }
  }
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
