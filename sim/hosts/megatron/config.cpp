#include <fmt/core.h>

#include <algorithm>

#include "document/values.hpp"
#include "hosts/megatron/megatron.hpp"
#include "hosts/snippet.hpp"
#include "hosts/usual.hpp"
#include "readers/command_line.hpp"

namespace profsim::hosts::megatron {
namespace {

constexpr auto switches = words("--profile", "--use-pytorch-profiler");
constexpr auto profile_flags = words("--profile", "--use-pytorch-profiler", "--profile-step-start",
                                     "--profile-step-end", "--profile-ranks", "--train-iters");

class FlagReader {
 public:
  FlagReader(const ShellCommand& command, Draft& draft)
      : flags_(read_flags(command)), hidden_(find_hidden_flags(command, switches)), draft_(draft) {}

  void read() {
    read_switches();
    read_needed("--profile-step-start", "megatron.profile_step_start");
    read_needed("--profile-step-end", "megatron.profile_step_end");
    read_length();
    read_profile_ranks();
    read_extras();
    read_ranks(flags_, draft_);
    for (const Node& flag : flags_.items) {
      const auto meant = nearest_word(flag.key, profile_flags);
      if (!meant || *meant == flag.key || flag.key.find("profil") == std::string::npos) continue;
      draft_.cannot_tell(
          fmt::format("Megatron-LM has no flag {}; did you mean '{}'?", in_quotes(flag.key), *meant), &flag);
    }
  }

 private:
  /// The flag's one value. Words that follow it belong to something else.
  [[nodiscard]] std::optional<Node> value_of(std::string_view name) const {
    const Node* flag = flags_.find(name);
    if (flag == nullptr) return std::nullopt;
    if (flag->is_null() && is_settled(*flag))
      throw BadInput(flag->key_position, in_quotes(name) + " needs a value");
    if (!flag->is_list() || !is_settled(*flag)) return *flag;
    Node value = flag->items.front();
    value.key = flag->key;
    value.key_position = flag->key_position;
    return value;
  }

  [[nodiscard]] std::optional<std::int64_t> settled_count(std::string_view name) const {
    const std::optional<Node> value = value_of(name);
    return value && is_settled(*value) ? std::optional(as_integer(*value, 0)) : std::nullopt;
  }

  void lacks_hidden(std::string_view key, std::string_view name) {
    const Node source{.position = hidden_->position};
    draft_.lacks(key, fmt::format("whether {} holds {}", in_quotes(hidden_->text), name), &source);
  }

  void read_switches() {
    const Node* profile = flags_.find("--profile");
    const Node* pytorch = flags_.find("--use-pytorch-profiler");
    const bool on = profile != nullptr && pytorch != nullptr;
    const Node* source = pytorch != nullptr ? pytorch : profile;
    draft_.section("profiler", source);
    draft_.section("megatron", source);
    draft_.set("profiler.enabled", Node::boolean(on), source);
    if (on && (profile->tag == conditional_tag || pytorch->tag == conditional_tag)) {
      draft_.lacks_value("profiler.enabled", profile->tag == conditional_tag ? *profile : *pytorch);
    } else if (!on && hidden_ != nullptr) {
      lacks_hidden("profiler.enabled", "--profile and --use-pytorch-profiler");
    } else if (profile != nullptr && !on) {
      draft_.notes.emplace_back(
          "--profile alone leaves the capture to Nsight Systems, and writes no PyTorch trace");
    } else if (hidden_ != nullptr) {
      draft_.notes.push_back(
          fmt::format("{} comes from outside the script, and is taken to repeat none of its flags",
                      in_quotes(hidden_->text)));
    }
  }

  void read_needed(std::string_view name, std::string_view key) {
    if (const std::optional<Node> value = value_of(name)) return draft_.copy_number(key, &*value);
    if (hidden_ != nullptr) lacks_hidden(key, name);
  }

  void read_length() {
    if (const std::optional<Node> interval = value_of("--exit-interval"))
      draft_.copy_number("megatron.exit_interval", &*interval);
    if (const Node* skip = flags_.find("--skip-train")) {
      return skip->tag != conditional_tag ? draft_.set("megatron.train_iters", Node::number(0), skip)
                                          : draft_.lacks_value("megatron.train_iters", *skip);
    }
    if (flags_.find("--train-iters") != nullptr) return read_needed("--train-iters", "megatron.train_iters");
    const std::optional<std::int64_t> samples = settled_count("--train-samples");
    const std::int64_t batch_size = settled_count("--global-batch-size").value_or(0);
    if (!samples || batch_size == 0 || flags_.find("--rampup-batch-size") != nullptr) return;
    draft_.set("megatron.train_iters", Node::number(*samples / batch_size), flags_.find("--train-samples"));
  }

  void read_profile_ranks() {
    const Node* flag = given(flags_, "--profile-ranks");
    if (flag == nullptr) return;
    Node ranks = Node::list();
    for (const Node& rank : flag->is_list() ? flag->items : std::vector{*flag}) {
      if (!is_settled(rank) || !is_settled(*flag)) {
        draft_.notes.emplace_back(
            "the script does not settle --profile-ranks, so the files of every rank are counted");
        return;
      }
      ranks.push_back(rank);
    }
    draft_.set("megatron.profile_ranks", std::move(ranks), flag);
  }

  /// None of these changes which iterations are captured, so one that is not settled is left out.
  void read_extras() {
    if (given(flags_, "--tensorboard-dir") != nullptr) {
      const Node folder = *value_of("--tensorboard-dir");
      draft_.copy_text("megatron.tensorboard_dir", &folder);
    }
    const std::optional<std::int64_t> evaluation = settled_count("--eval-interval");
    if (evaluation && settled_count("--eval-iters") != 0) {
      draft_.set("validate_every", Node::number(*evaluation), flags_.find("--eval-interval"));
    }
    const std::optional<std::int64_t> saving = settled_count("--save-interval");
    if (saving && flags_.find("--save") != nullptr) {
      draft_.set("checkpoint_every", Node::number(*saving), flags_.find("--save-interval"));
    }
    if (flags_.find("--load") == nullptr || flags_.find("--finetune") != nullptr) return;
    if (const std::optional<Node> step = value_of("--ckpt-step"))
      return draft_.copy_number("resume_step", &*step);
    draft_.may_resume = true;
  }

  Node flags_;
  const Word* hidden_;
  Draft& draft_;
};

Claim claim_command(const ShellCommand& command) {
  const bool runs_pretraining = std::ranges::any_of(command, [](const Word& word) {
    return word.text.find("pretrain_") != std::string::npos && word.text.ends_with(".py");
  });
  const bool has_flags = has_word_starting(command, {"--use-pytorch-profiler", "--profile-step-",
                                                     "--profile-ranks", "--train-iters", "--train-samples"});
  return has_flags || (runs_pretraining && has_word_starting(command, {"--", "$", "python", "torchrun"}))
             ? Claim::weak
             : Claim::none;
}

void refuse_file(Node& /*config*/, Node later) {
  throw BadInput(std::move(later.position),
                 "Megatron-LM is set up by flags: give its launch script, or the flags after --");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): other hosts' readers take theirs apart
void read(Config config, Draft& draft) {
  draft.set("host", Node::string("megatron"));
  FlagReader(config.command, draft).read();
}

std::string write(const Scenario& before, const Scenario& after) {
  std::vector<std::string> flags;
  if (turns_on(before, after)) flags.emplace_back("--profile --use-pytorch-profiler");
  for (const Node& item : changes_in("megatron", before, after).items) {
    flags.push_back(fmt::format("--{} {}", item.key, item.text));
    std::ranges::replace(flags.back(), '_', '-');
  }
  return flags.empty() ? "" : joined(flags, " ") + "\n";
}

}  // namespace

Dialect dialect() {
  return {.name = "megatron",
          .reader = ConfigReader{.claim_document = in_every_job<Claim::none>,
                                 .claim_toml = in_every_job<Claim::none>,
                                 .claim_command = claim_command,
                                 .overlay = refuse_file,
                                 .read = read},
          .can_write = usual::can_write_schedule_keys,
          .write = write,
          .write_without_drop_in = nullptr,
          .holds_schedule = true};
}

}  // namespace profsim::hosts::megatron
