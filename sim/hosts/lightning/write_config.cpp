// Fixes, as changes to a LightningCLI or a Hydra config.
#include <fmt/format.h>

#include <algorithm>

#include "document/emit.hpp"
#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/changes.hpp"
#include "hosts/lightning/profiler_section.hpp"
#include "hosts/python_changes.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/values.hpp"

namespace profsim::hosts::lightning {
namespace {

Node output_arguments(const ProfilerSpec& spec) {
  Node arguments = Node::map();
  if (spec.dirpath) arguments.set("dirpath", Node::string(*spec.dirpath));
  if (spec.filename) arguments.set("filename", Node::string(*spec.filename));
  return arguments;
}

void add_switches(const ProfilerSpec& spec, Node& arguments) {
  for (const ExtraArgument& argument : spec.extra_arguments) {
    if (argument.flag && std::ranges::count(scheduled_profiler_switches, argument.name) > 0) {
      arguments.set(argument.name, Node::boolean(*argument.flag));
    }
  }
}

Node hydra_call(std::string_view path, Node arguments) {
  Node node = Node::map();
  node.set("_target_", Node::string(path));
  overlay(node, std::move(arguments));
  return node;
}

Node hydra_profiler_node(const Scenario& job) {
  Node arguments = output_arguments(job.profiler);
  add_switches(job.profiler, arguments);
  arguments.set("schedule", hydra_call("torch.profiler.schedule", schedule_node(job.profiler.schedule)));
  return hydra_call("lightning.pytorch.profilers.PyTorchProfiler", std::move(arguments));
}

class ProfilerChange {
 public:
  ProfilerChange(Style style, const Scenario& before, const Scenario& after, ConfigEditor& editor)
      : style_(style), before_(before), after_(after), editor_(editor), section_(style, editor) {}

  void write() {
    if (mends_refusal(before_, after_)) mend_refusal();
    if (spec_ != old_ || mends_refusal(before_, after_) || settles("profiler", before_, after_)) {
      write_class();
      remove_arguments();
      write_schedule();
      write_handler();
      write_switches();
      section_.show();
    }
  }

 private:
  [[nodiscard]] bool is_drop_in() const { return profiler_model(before_, spec_).is_drop_in; }

  void give_up(const KeyPath& path) {
    if (const std::optional<Node> value = section_.value_at(path)) editor_.give_up(path.back(), *value);
    section_.erase(path);
  }

  void mend_refusal() {
    const Mend& mend = editor_.mend();
    if (mend.kind == Mend::Kind::none && before_.refusal->error == JobError::invalid_schedule)
      return editor_.advise("give the schedule wait, warmup and active");
    if (mend.kind != Mend::Kind::move) return editor_.mend_refusal();
    const std::string refused = editor_.refused_name();
    for (const KeyPath& path : section_.arguments()) {
      const std::string& name = path.back();
      const bool is_torchs = !uses_drop_in(before_) && torch_accepts(before_.stack, name) &&
                             !wrapper_accepts(name) && name != "record_shapes";
      if (path.front() == mend.word || (name != refused && !is_torchs)) continue;
      section_.set({mend.word, name}, *section_.value_at(path));
      section_.erase(path);
    }
    editor_.advise("move it under " + mend.word);
  }

  /// Lightning's class of that name, from the package that the config already uses.
  [[nodiscard]] std::string lightnings(std::string_view class_name) const {
    std::string path = section_.class_path();
    if (path.find("lightning") != std::string::npos && path.find(".profilers.") == std::string::npos &&
        path.find(".profiler.") != std::string::npos && !path.starts_with("profsim"))
      return fmt::format("pytorch_lightning.profiler.{}", class_name);
    if (section_.trainer())
      path += editor_.value_at(section_.trainer()->inner({"_target_"})).value_or(Node()).text;
    const bool is_old_package = path.find("pytorch_lightning") != std::string::npos;
    return fmt::format("{}.profilers.{}", is_old_package ? "pytorch_lightning" : "lightning.pytorch",
                       class_name);
  }

  void write_class() {
    const bool changes_kind = spec_.kind != old_.kind || turns_on(before_, after_);
    // Another class takes other arguments.
    for (const KeyPath& path : changes_kind ? section_.arguments() : std::vector<KeyPath>{}) {
      if (path.back() != "dirpath" && path.back() != "filename") give_up(path);
    }
    if (changes_kind && old_.kind != ProfilerKind::pytorch)
      editor_.give_up(fmt::format("the {} profiler", name(old_.kind)), Node::plain(""));
    const bool is_named = section_.class_path().find("Profiler") == std::string::npos;
    ProfilerSpec plain = old_;
    plain.kind = spec_.kind;
    plain.enabled = true;
    if (is_drop_in()) {
      if (!uses_drop_in(before_)) section_.set_class("profsim.lightning.ScheduledProfiler");
    } else if (is_named && spec_ == plain) {
      if (changes_kind) section_.set_name(std::string(name(spec_.kind)));
    } else if (changes_kind || is_named) {
      section_.set_class(
          lightnings(spec_.kind == ProfilerKind::pytorch ? "PyTorchProfiler" : "SimpleProfiler"));
    } else if (style_ == Style::cli && section_.arguments().empty()) {
      section_.set_class(section_.class_path());  // in the long form, which can take arguments
    }
  }

  void remove_arguments() {
    const Node numbers = schedule_node(spec_.schedule);
    for (const ExtraArgument& argument : old_.extra_arguments) {
      // ScheduledProfiler refuses what Lightning's own drops.
      const bool is_refused = spec_.policy != old_.policy && !torch_accepts(Stack{}, argument.name) &&
                              !wrapper_accepts(argument.name) &&
                              std::ranges::count(scheduled_profiler_switches, argument.name) == 0;
      if (!is_refused && std::ranges::count(spec_.extra_arguments, argument.name, &ExtraArgument::name) > 0)
        continue;
      const Node* number = numbers.find(argument.name);
      const bool is_adopted =
          number != nullptr && argument.number && number->text == std::to_string(*argument.number);
      const KeyPath path = section_.path_of(argument.name);
      is_adopted ? section_.erase(path) : give_up(path);
    }
    if (old_.acc_events && !spec_.acc_events) give_up(section_.path_of("acc_events"));
  }

  /// `holder` is the path of the numbers, or empty if they are the profiler's own arguments.
  void write_numbers(const KeyPath& holder, std::int64_t default_repeat) {
    const Node numbers = schedule_node(spec_.schedule);
    const Node old_numbers = schedule_node(old_.schedule);
    for (const std::string_view name : schedule_argument_names) {
      const KeyPath path =
          holder.empty() ? section_.path_of(std::string(name)) : holder + KeyPath{std::string(name)};
      const std::string key = fmt::format("profiler.schedule.{}", name);
      const Node value = numbers.find(name) != nullptr ? *numbers.find(name) : Node::number(0);
      const Node* old = old_numbers.find(name);
      const bool is_written = section_.value_at(path) || (!holder.empty() && editor_.origin_of(key));
      const bool is_default =
          name == "repeat" ? value.text == std::to_string(default_repeat) && numbers.find(name) == nullptr
                           : numbers.find(name) == nullptr;
      if (is_written ? old != nullptr && old->text == value.text && !settles(key, before_, after_)
                     : is_default)
        continue;
      if (numbers.find(name) == nullptr && old != nullptr && old->text != "0")
        editor_.give_up(std::string(name), *old);
      section_.set(path, value, is_written ? key : "");
    }
  }

  void write_schedule() {
    if (spec_.schedule.kind != ScheduleSpec::Kind::numbers) return;
    const KeyPath path = section_.path_of("schedule");
    const std::optional<Node> old = section_.value_at(path);
    const bool is_built = old_.schedule.kind == ScheduleSpec::Kind::numbers && style_ == Style::hydra &&
                          (old || !uses_drop_in(before_));
    if (is_built) return write_numbers(path, 0);
    if (old && old_.schedule.kind == ScheduleSpec::Kind::not_callable) {
      section_.erase(path);
      // The numbers of a schedule that is given by name stand beside it.
      if (old->is_scalar()) section_.erase(KeyPath(path.begin(), path.end() - 1) + KeyPath{"init_args"});
    } else if (old) {
      give_up(path);
    }
    if (is_drop_in()) return write_numbers({}, 1);
    section_.set(path, hydra_call("torch.profiler.schedule", schedule_node(spec_.schedule)));
  }

  /// Lightning's own handler writes a file for each cycle, so it is enough to take away what stops it.
  void write_handler() {
    if (spec_.handler == old_.handler) return;
    if (old_.handler == Handler::fixed_path || old_.handler_calls)
      throw CannotEdit("the handler is your own, and a fix does not replace it");
    const KeyPath exports = section_.path_of("export_to_chrome");
    if (const std::optional<Node> value = section_.value_at(exports);
        value && parse_boolean(*value) == false) {
      editor_.give_up("export_to_chrome", *value);
      section_.set(exports, Node::boolean(true), "profiler.extra_arguments.export_to_chrome");
    }
    give_up(section_.path_of("on_trace_ready"));
    editor_.advise("let the profiler write its own traces, a file for each cycle");
  }

  void write_switches() {
    const auto set_torchs = [this](const std::string& name, const std::string& key) {
      const bool is_hidden = style_ == Style::cli && !is_drop_in() && name != "record_shapes";
      section_.set(is_hidden ? KeyPath{"dict_kwargs", name} : section_.path_of(name), Node::boolean(true),
                   key);
    };
    if (spec_.acc_events == true && old_.acc_events != true) set_torchs("acc_events", "profiler.acc_events");
    for (const ExtraArgument& argument : spec_.extra_arguments) {
      if (argument.flag == true && std::ranges::count(old_.extra_arguments, argument) == 0)
        set_torchs(argument.name, "profiler.extra_arguments." + argument.name);
    }
    if (spec_.record_module_names != old_.record_module_names)
      section_.set(section_.path_of("record_module_names"), Node::boolean(spec_.record_module_names),
                   "profiler.record_module_names");
    if (spec_.count_from_resume != old_.count_from_resume)
      section_.set(section_.path_of("count_from_resume"), Node::boolean(spec_.count_from_resume),
                   "profiler.count_from_resume");
  }

  Style style_;
  const Scenario& before_;
  const Scenario& after_;
  const ProfilerSpec& old_ = before_.profiler;
  const ProfilerSpec& spec_ = after_.profiler;
  ConfigEditor& editor_;
  ProfilerSection section_;
};

}  // namespace

bool can_write(Style style, const Scenario& before, const Scenario& after) {
  const ProfilerSpec& old = before.profiler;
  const ProfilerSpec& spec = after.profiler;
  if (uses_drop_in(after)) return true;
  if (old.schedule.kind == ScheduleSpec::Kind::not_callable) return false;
  return style == Style::hydra || (spec.schedule == old.schedule && spec.handler == old.handler);
}

void write_change(Style style, const Scenario& before, const Scenario& after, ConfigEditor& editor) {
  ProfilerChange(style, before, after, editor).write();
}

std::string stock_profiler_in_hydra(const Scenario& job) {
  Node trainer = Node::map();
  trainer.set("profiler", hydra_profiler_node(job));
  return "trainer:\n" + to_config_yaml(trainer, 2);
}

std::string stock_profiler_in_cli(const Scenario& job) {
  Node arguments = output_arguments(job.profiler);
  add_switches(job.profiler, arguments);
  return fmt::format(
      "class CLI(LightningCLI):\n"
      "    def instantiate_trainer(self, **options):\n"
      "        schedule = torch.profiler.schedule({})\n"
      "        profiler = PyTorchProfiler({}{}schedule=schedule)\n"
      "        return super().instantiate_trainer(profiler=profiler, **options)\n"
      "# Launch with CLI(...), and take trainer.profiler out of the YAML.\n",
      joined(python::keywords(schedule_node(job.profiler.schedule))), joined(python::keywords(arguments)),
      arguments.items.empty() ? "" : ", ");
}

}  // namespace profsim::hosts::lightning
