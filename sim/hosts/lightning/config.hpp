#pragma once

#include "hosts/lightning/lightning.hpp"
#include "readers/command_line.hpp"

// What LightningCLI and Hydra share: a Trainer's options, and objects that are named by their class.
namespace profsim::hosts::lightning {

enum class Style : std::uint8_t { cli, hydra };

/// An object in a config: `class_path` with `init_args` and `dict_kwargs`, or `_target_` among its arguments.
struct ClassCall {
  explicit ClassCall(const Node& node);

  [[nodiscard]] bool is_in_lightning() const;
  /// Whether this is Lightning's own class of that name, by any of its paths.
  [[nodiscard]] bool is_lightnings(std::string_view class_name) const;
  [[nodiscard]] const Node* argument(std::string_view name) const;

  const Node* path = nullptr;  ///< null if no class is named
  std::vector<const Node*> arguments;
};

/// Such as `_target_`: a key that is for what loads the config, and is not passed on.
inline bool is_loader_key(std::string_view key) {
  return (key.starts_with('_') && key.ends_with('_')) || key == "defaults";
}

/// Reads a config that has been put together. `is_launched_as_cli` says that its command or its first line
/// shows LightningCLI.
void read_job(const Config& input, Style style, bool is_launched_as_cli, Draft& draft);
/// `shares_map` says that keys which are no options are the user's own.
void read_trainer_options(const Node* trainer, bool shares_map, Draft& draft);
void read_callbacks(const Node* callbacks, Draft& draft);
void lack_trial_batches(const Node& source, Draft& draft);
/// A config's answer says that it assumes this. An answer from source claims to be exact, so there it is
/// asked.
void assume_no_early_stop(const Node& source, std::string_view what, std::string_view hint, Draft& draft);
void read_time_limit(const Node& source, std::string_view name, Draft& draft);
/// `fits` is false if the job is known to make another call.
void read_stages(const Node& config, Style style, bool fits, Draft& draft);
void read_profiler(const Node* profiler, Style style, Draft& draft);
/// A checkpoint's path does not say where in the run it was saved.
void read_checkpoint_path(const Node* path, Draft& draft);

// The writing half of each dialect.
bool can_write(Style style, const Scenario& before, const Scenario& after);
void write_change(Style style, const Scenario& before, const Scenario& after, ConfigEditor& editor);
std::string stock_profiler_in_cli(const Scenario& job);
std::string stock_profiler_in_hydra(const Scenario& job);

}  // namespace profsim::hosts::lightning
