#include <fmt/core.h>

#include "document/overlay.hpp"
#include "scenario/fields.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/host_sections.hpp"
#include "scenario/scenario_tree.hpp"
#include "scenario/script_tree.hpp"

namespace profsim {
namespace {

template <class Choice>
std::vector<Choice> as_choices(const Node& node) {
  std::vector<Choice> choices;
  for (const Node& item : as_items(node)) choices.push_back(as<Choice>(item));
  return choices;
}

/// Python takes True for 1.
std::int64_t as_integer_or_flag(const Node& node) {
  const std::optional<bool> flag = parse_boolean(node);
  return flag ? static_cast<std::int64_t>(*flag) : as_integer(node);
}

Version as_version(const Node& node) {
  const std::optional<Version> version = node.is_scalar() ? Version::parse(trimmed(node.text)) : std::nullopt;
  if (!version) reject(node, "a version such as 2.5.1");
  return *version;
}

BatchId as_batch(const Node& node) {
  const std::optional<Span> span = Span::parse(node.text);
  if (!span || span->count != 1)
    reject(node, "one batch of train, sanity, val, test or predict, such as val:3");
  return span->first();
}

Stack read_stack(const Node& node) {
  require_keys(node, {"torch", "lightning", "torchtitan", "torchtune", "megatron", "accelerate"});
  Stack stack = Stack::newest();
  read_key(node, "torch", stack.torch, as_version);
  for (const Host host : all_of<Host>) {
    if (const auto release = release_of(host)) read_key(node, name(host), stack.*release, as_version);
  }
  return stack;
}

ScheduleSpec read_numbers(const Node& node) {
  ScheduleSpec spec{ScheduleSpec::Kind::numbers, as_integer(required(node, "wait")),
                    as_integer(required(node, "warmup")), as_integer(required(node, "active"))};
  read_key(node, "repeat", spec.repeat, as_any_integer);
  read_key(node, "skip_first", spec.skip_first, as_any_integer);
  read_key(node, "skip_first_wait", spec.skip_first_wait, as_integer_or_flag);
  return spec;
}

Action as_scheduled_action(const Node& node) {
  const Action action = as_action(node);
  if (action == Action::device_stopped) reject(node, "an action that a schedule may return");
  return action;
}

ScheduleSpec read_stretches(const Node& node) {
  ScheduleSpec spec{ScheduleSpec::Kind::actions};
  std::int64_t total = 0;
  for (const Node& item : as_items(node)) {
    if (!item.is_list() || item.items.size() != 2) reject(item, "an action and a count, such as [WARMUP, 2]");
    const std::vector<Node> pair = as_items(item);
    spec.actions.push_back(as_scheduled_action(pair.front()));
    total += spec.action_counts.emplace_back(as_positive(pair.back()));
    if (total > limits::number) reject(node, "within the limit of 10^15 steps");
  }
  if (spec.actions.empty()) reject(node, "a list of at least one stretch");
  return spec;
}

ScheduleSpec read_schedule(const Node& node) {
  using Kind = ScheduleSpec::Kind;
  if (node.is_null()) return {Kind::none};
  if (node.is_scalar()) return {static_cast<Kind>(as_choice(node, words("default", "none")))};
  require_keys(node, {"wait", "warmup", "active", "repeat", "skip_first", "skip_first_wait", "actions",
                      "stretches", "not_callable"});
  const Node* sole = nullptr;
  for (const std::string_view key : {"not_callable", "stretches", "actions"}) {
    if (const Node* form = given(node, key)) sole = form;
  }
  if (sole == nullptr) return read_numbers(node);
  ScheduleSpec spec;
  if (sole->key == "not_callable" && given(node, "active") != nullptr) {
    spec = read_numbers(node);
    spec.kind = Kind::not_callable;
    spec.form = as<NotCallable>(*sole);
    return spec;
  }
  for (const Node& other : node.items) {
    if (&other == sole || other.is_null()) continue;
    throw BadInput(other.key_position, fmt::format("'{}' cannot stand beside '{}'", other.key, sole->key));
  }
  if (sole->key == "not_callable") return {.kind = Kind::not_callable, .form = as<NotCallable>(*sole)};
  if (sole->key == "stretches") return read_stretches(*sole);
  spec.kind = Kind::actions;
  for (const Node& item : as_items(*sole)) spec.actions.push_back(as_scheduled_action(item));
  if (spec.actions.empty()) reject(*sole, "a list of at least one action");
  return spec;
}

/// Numbers given under `profiler.schedule` go over those that the host's own keys come to.
ScheduleSpec read_host_schedule(const Node& root, Host host) {
  const Node* section = root.find(name(host));
  ScheduleSpec own = schedule_from_keys(host, section != nullptr ? *section : Node());
  const Node* schedule = root.find_path("profiler.schedule");
  if (schedule == nullptr || (schedule->is_scalar() && folded(schedule->text) == "default")) return own;
  if (!schedule->is_map() || given(*schedule, "actions") != nullptr ||
      given(*schedule, "stretches") != nullptr || given(*schedule, "not_callable") != nullptr) {
    return read_schedule(*schedule);
  }
  Node numbers = schedule_node(own);
  overlay(numbers, *schedule);
  return read_schedule(numbers);
}

std::optional<std::int64_t> whole_number(const Node& node) {
  const bool digits = node.is_scalar() && node.text.size() < 16 && !node.text.empty() &&
                      node.text.find_first_not_of("0123456789") == std::string::npos;
  return digits ? std::optional<std::int64_t>(std::stoll(node.text)) : std::nullopt;
}

std::vector<ExtraArgument> read_arguments(const Node& node) {
  if (node.items.size() > limits::argument_count) {
    reject(node, fmt::format("within the limit of {} arguments", limits::argument_count));
  }
  std::vector<ExtraArgument> arguments;

  for (const Node& item : node.is_map() ? node.items : as_items(node)) {
    if (node.is_map() && item.is_null()) continue;
    arguments.push_back(node.is_map() ? ExtraArgument{item.key, parse_boolean(item), whole_number(item)}
                                      : ExtraArgument{as_text(item)});
    const std::string& name = arguments.back().name;
    if (name == "schedule" || name == "acc_events" || name == "record_module_names" ||
        name == "on_trace_ready") {
      throw BadInput(item.position, fmt::format("give '{}' as profiler.{}, not as an extra argument", name,
                                                name == "on_trace_ready" ? "handler" : name));
    }
  }
  return arguments;
}

Handler nearest_handler(const Script& calls) {
  const auto exporting = std::ranges::find_if(calls, &ScriptEntry::exports_trace);
  if (exporting == calls.end()) return Handler::none;
  const auto* named = exporting->as<script::ExportTo>();
  const bool is_fixed =
      named != nullptr && named->path.find(script::ExportTo::step_field) == std::string::npos;
  return is_fixed ? Handler::fixed_path : Handler::tensorboard;
}

void read_handler(const Node& node, ProfilerSpec& spec) {
  if (node.is_list()) {
    spec.handler_calls = read_handler_calls(node);
  } else if (folded(node.text) == "prints") {
    spec.handler_calls = Script{Call::key_averages};
  } else {
    spec.handler = node.is_null() ? Handler::none : as<Handler>(node);
  }
  if (spec.handler_calls) spec.handler = nearest_handler(*spec.handler_calls);
}

ProfilerSpec read_profiler(const Node& node, bool reads_schedule) {
  require_keys(node, {"policy", "kind", "schedule", "handler", "acc_events", "record_module_names",
                      "extra_arguments", "enabled", "dirpath", "filename", "unread"});
  ProfilerSpec spec;
  read_key(node, "policy", spec.policy, as<PolicyKind>);
  read_key(node, "kind", spec.kind, as<ProfilerKind>);
  if (const Node* schedule = node.find("schedule"); schedule != nullptr && reads_schedule)
    spec.schedule = read_schedule(*schedule);
  if (const Node* handler = node.find("handler")) read_handler(*handler, spec);
  if (const Node* unread = given(node, "unread")) {
    for (const Node& item : as_items(*unread))
      (as_choice(item, words("schedule", "handler")) == 0 ? spec.schedule_unread : spec.handler_unread) =
          true;
  }
  read_key(node, "acc_events", spec.acc_events, as_boolean);
  read_key(node, "record_module_names", spec.record_module_names, as_boolean);
  read_key(node, "extra_arguments", spec.extra_arguments, read_arguments);
  read_key(node, "enabled", spec.enabled, as_boolean);
  read_key(node, "dirpath", spec.dirpath, as_text);
  read_key(node, "filename", spec.filename, as_text);
  return spec;
}

std::vector<NamedProfiler> read_profilers(const Node& node) {
  constexpr std::size_t profiler_limit = 1000;
  if (!node.is_map()) reject(node, "a map from names to profilers, such as {detail: {handler: tensorboard}}");
  if (node.items.size() > profiler_limit)
    reject(node, fmt::format("within the limit of {} profilers", profiler_limit));
  std::vector<NamedProfiler> profilers;
  for (const Node& item : node.items) {
    const bool is_word = !item.key.empty() && std::ranges::all_of(item.key, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_';
    });
    if (!is_word || item.key == "profiler")
      throw BadInput(item.key_position,
                     "a profiler's name is made of letters, digits and _, and is not 'profiler'");
    profilers.push_back({item.key, read_profiler(item, true)});
  }
  return profilers;
}

LoopSpec read_loop(const Node& node) {
  require_keys(node, {"steps", "step_call", "step_every", "resume_step", "then"});
  LoopSpec spec;
  read_key(node, "steps", spec.steps, as_count);
  read_key(node, "step_call", spec.step_call, as<StepCall>);
  read_key(node, "step_every", spec.step_every, as_positive);
  read_key(node, "resume_step", spec.resume_step, as_count);
  read_key(node, "then", spec.then, as_choices<Call>);
  return spec;
}

TrainerSpec read_trainer(const Node& node) {
  require_keys(
      node, {"max_epochs", "max_steps", "num_sanity_val_steps", "limit_train_batches", "limit_val_batches",
             "limit_test_batches", "limit_predict_batches", "val_check_interval", "check_val_every_n_epoch",
             "accumulate_grad_batches", "fast_dev_run"});
  TrainerSpec spec;
  read_key(node, "max_epochs", spec.max_epochs, as_any_integer);
  read_key(node, "max_steps", spec.max_steps, as_any_integer);
  read_key(node, "num_sanity_val_steps", spec.num_sanity_val_steps, as_any_integer);
  for (const Phase phase : data_phases) {
    read_key(node, fmt::format("limit_{}_batches", name(phase)), spec.limit_batches[phase], as_number);
  }
  read_key(node, "val_check_interval", spec.val_check_interval, as_number);
  if (const Node* every = node.find("check_val_every_n_epoch")) {
    const bool none = every->is_null() || folded(every->text) == "none";
    spec.check_val_every_n_epoch = none ? std::nullopt : std::optional(as_integer(*every));
  }
  read_key(node, "accumulate_grad_batches", spec.accumulate_grad_batches, as_any_integer);
  read_key(node, "fast_dev_run", spec.fast_dev_run, as_integer_or_flag);
  return spec;
}

Loaders read_loaders(const Node& node) {
  if (node.is_scalar() && folded(node.text) == "unknown") return {Loaders::Kind::unknown};
  if (node.is_map()) reject(node, "a number of batches, or a list of them");
  if (node.items.size() > limits::loader_count) {
    reject(node, fmt::format("a list within the limit of {} loaders", limits::loader_count));
  }
  Loaders loaders{Loaders::Kind::known};
  for (const Node& item : as_items(node)) loaders.batch_counts.push_back(as_count(item));
  return loaders;
}

Faults read_faults(const Node& node) {
  require_keys(node, {"raise_at", "stop_at", "fail_handler_at", "fail_prepare_at", "fail_start_at",
                      "fail_stop_at", "device_gives_up_at"});
  Faults faults;
  for (const Fault fault : all_of<Fault>) {
    read_key(node, fmt::format("{}_at", name(fault)), faults.at[fault], as_batch);
  }
  read_key(node, "stop_at", faults.stop_at, as_batch);
  return faults;
}

}  // namespace

Span as_span(const Node& node) {
  const std::optional<Span> span = Span::parse(node.text);
  if (!span) reject(node, "batches such as train:3 or val:2-4");
  return *span;
}

Action as_action(const Node& node) {
  static const std::array names{name(Action::none), name(Action::warmup), name(Action::record),
                                name(Action::record_and_save), name(Action::device_stopped)};
  return static_cast<Action>(as_choice(node, names));
}

Scenario read_scenario(const Node& root) {
  if (!root.is_map()) throw BadInput(root.position, "a scenario must be a map of keys, such as 'host: loop'");
  require_keys(root,
               {"name",           "description", "source",     "stack",       "host",   "profiler",
                "loop",           "script",      "profilers",  "trainer",     "data",   "calls",
                "resume_epoch",   "model",       "callbacks",  "faults",      "expect", "torchtitan",
                "torchtune",      "megatron",    "accelerate", "resume_step", "ranks",  "checkpoint_every",
                "validate_every", "unknown",     "refused"});
  Scenario scenario;
  read_key(root, "name", scenario.name, as_text);
  read_key(root, "description", scenario.description, as_text);
  read_key(root, "source", scenario.source, as_text);
  read_key(root, "stack", scenario.stack, read_stack);
  read_key(root, "host", scenario.host, as<Host>);
  const bool own_keys = has_schedule_keys(scenario.host);
  if (const Node* profiler = given(root, "profiler")) scenario.profiler = read_profiler(*profiler, !own_keys);
  read_key(root, "loop", scenario.loop, read_loop);
  read_key(root, "profilers", scenario.profilers, read_profilers);
  if (const Node* script = given(root, "script"))
    scenario.script = read_script(*script, object_names(scenario));
  read_key(root, "trainer", scenario.trainer, read_trainer);
  if (const Node* data = given(root, "data")) {
    require_keys(*data, {"train", "val", "test", "predict", "train_unsized"});
    for (const Phase phase : data_phases) read_key(*data, name(phase), scenario.data[phase], read_loaders);
    read_key(*data, "train_unsized", scenario.train_unsized, as_boolean);
  }
  read_key(root, "calls", scenario.calls, as_choices<TrainerCall>);
  read_key(root, "resume_epoch", scenario.resume_epoch, as_count);
  if (const Node* model = given(root, "model")) {
    require_keys(*model, {"compiled"});
    read_key(*model, "compiled", scenario.compiled, as_boolean);
  }
  read_key(root, "callbacks", scenario.callbacks, as_choices<Callback>);
  read_key(root, "faults", scenario.faults, read_faults);
  scenario.host = as<Host>(required(root, "host"));
  read_host_sections(root, scenario);
  if (own_keys) scenario.profiler.schedule = read_host_schedule(root, scenario.host);
  if (scenario.host == Host::script) required(root, "script");
  return scenario;
}

}  // namespace profsim
