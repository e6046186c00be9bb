#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "document/spelling.hpp"
#include "readers/names.hpp"
#include "repro/parts.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::repro {
namespace {

constexpr auto recording_switches = words("record_shapes", "profile_memory", "with_stack", "with_flops");
constexpr auto upstream_switches =
    words("with_modules", "group_by_input_shapes", "emit_nvtx", "export_to_chrome", "export_to_flame_graph");

bool is_wrapped(const Scenario& scenario) { return scenario.host->wrapper != nullptr; }

Arguments schedule_numbers(const ScheduleSpec& spec) {
  Arguments numbers{fmt::format("wait={}", spec.wait), fmt::format("warmup={}", spec.warmup),
                    fmt::format("active={}", spec.active)};
  if (spec.repeat) numbers.push_back(fmt::format("repeat={}", *spec.repeat));
  if (spec.skip_first) numbers.push_back(fmt::format("skip_first={}", *spec.skip_first));
  if (spec.skip_first_wait) numbers.push_back(fmt::format("skip_first_wait={}", *spec.skip_first_wait));
  return numbers;
}

/// What LightningCLI hands over for each way of writing a schedule under `dict_kwargs`.
std::string uncallable_schedule(NotCallable form) {
  const std::string numbers = R"({"wait": 1, "warmup": 1, "active": 2})";
  const auto unbuilt = [&numbers](const std::string& path) {
    return R"({"class_path": ")" + path + R"(", "init_args": )" + numbers + "}";
  };
  if (form == NotCallable::name) return R"("torch.profiler.schedule")";
  if (form == NotCallable::function) return unbuilt("torch.profiler.schedule");
  return form == NotCallable::wrapper ? unbuilt("my_project.Schedule") : numbers;
}

std::string custom_schedule(const ScheduleSpec& spec) {
  Arguments actions;
  for (const Action action : spec.actions) actions.push_back(fmt::format("Action.{}", name(action)));
  if (spec.action_counts.empty())
    return fmt::format("lambda step: [{}][step % {}]", joined(actions), actions.size());
  Arguments ends;
  std::int64_t end = 0;
  for (std::size_t index = 0; index + 1 < actions.size(); ++index)
    ends.push_back(std::to_string(end += spec.action_counts[index]));
  return fmt::format("lambda step: [{}][bisect.bisect([{}], step)]", joined(actions), joined(ends));
}

std::string own_handler(const Script& calls) {
  Arguments expressions;
  for (const ScriptEntry& call : calls) expressions.push_back(reading_text(call, "done"));
  return "lambda done: " + (calls.size() == 1 ? expressions.front() : "[" + joined(expressions) + "]");
}

std::string schedule_value(const ScheduleSpec& spec) {
  using Kind = ScheduleSpec::Kind;
  if (spec.kind == Kind::none) return "None";
  if (spec.kind == Kind::numbers) return "torch.profiler.schedule(" + joined(schedule_numbers(spec)) + ")";
  if (spec.kind == Kind::actions) return custom_schedule(spec);
  if (spec.kind == Kind::not_callable) return uncallable_schedule(spec.form);
  refuse("this kind of profiler.schedule");
}

std::string handler_value(Handler handler) {
  switch (handler) {
    case Handler::tensorboard: return "torch.profiler.tensorboard_trace_handler(str(folder))";
    case Handler::fixed_path: return R"(lambda done: done.export_chrome_trace(str(folder / "trace.json")))";
    case Handler::uncalled: return "torch.profiler.tensorboard_trace_handler";
    case Handler::none: return "None";
    default: refuse(fmt::format("profiler.handler: {}", name(handler)));
  }
}

std::string_view truth(bool value) { return value ? "True" : "False"; }

/// A scenario keeps only the values that are true or false. Another argument that the stack knows changes no
/// prediction and is left out; one that it does not know is passed, since the name is what matters.
void add_extra_arguments(const Scenario& scenario, const Result& result, Arguments& arguments) {
  const bool safe = uses_drop_in(scenario);
  std::set<std::string_view> seen;
  Arguments unknown;
  for (const ExtraArgument& extra : scenario.profiler.extra_arguments) {
    if (!seen.insert(extra.name).second) continue;
    const bool known = safe ? !result.fails_with(JobError::unsupported_argument) ||
                                  is_among(extra.name, recording_switches) ||
                                  is_among(extra.name, words("dirpath", "filename", "use_gzip"))
                            : torch_accepts(scenario.stack, extra.name) ||
                                  (is_wrapped(scenario) && wrapper_accepts(extra.name));
    const bool is_switch =
        is_among(extra.name, recording_switches) || (!safe && is_among(extra.name, upstream_switches));
    if (!known) {
      unknown.push_back(
          fmt::format("{}: {}", string_literal(extra.name), extra.flag ? truth(*extra.flag) : "1"));
    } else if (is_switch && extra.flag) {
      arguments.push_back(fmt::format("{}={}", extra.name, truth(*extra.flag)));
    }
  }
  if (!unknown.empty()) arguments.push_back("**{" + joined(unknown) + "}");
}

std::string handler_argument(const ProfilerSpec& spec) {
  return "on_trace_ready=" +
         (spec.handler_calls ? own_handler(*spec.handler_calls) : handler_value(spec.handler));
}

Arguments safe_arguments(const Scenario& scenario) {
  const ProfilerSpec& spec = scenario.profiler;
  Arguments arguments;
  if (!is_wrapped(scenario)) arguments.emplace_back("dirpath=folder");
  if (const std::optional<ScheduleOptions> options = schedule_options(scenario);
      options && is_wrapped(scenario)) {
    ScheduleSpec numbers = to_spec(*options);
    numbers.repeat = options->repeat;  // left out, it would be 1
    arguments = schedule_numbers(numbers);
  } else if (spec.schedule.kind != ScheduleSpec::Kind::not_passed) {
    arguments.push_back("schedule=" + schedule_value(spec.schedule));
  }
  if (calls_own_handler(spec)) {
    const bool does_nothing = spec.handler == Handler::none && !spec.handler_calls;
    arguments.push_back(does_nothing ? "on_trace_ready=lambda done: None" : handler_argument(spec));
  } else if (effective_handler(scenario) == Handler::none) {
    arguments.emplace_back(is_wrapped(scenario) ? "export_to_chrome=False"
                                                : "on_trace_ready=lambda done: None");
  }
  if (spec.acc_events) arguments.push_back(fmt::format("acc_events={}", truth(*spec.acc_events)));
  if (spec.count_from_resume && is_wrapped(scenario)) arguments.emplace_back("count_from_resume=True");
  return arguments;
}

Arguments upstream_arguments(const Scenario& scenario) {
  const ProfilerSpec& spec = scenario.profiler;
  Arguments arguments;
  if (spec.schedule.kind != ScheduleSpec::Kind::not_passed) {
    arguments.push_back("schedule=" + schedule_value(spec.schedule));
  }
  if (spec.handler != Handler::not_passed) arguments.push_back(handler_argument(spec));
  if (spec.acc_events) arguments.push_back(fmt::format("acc_events={}", truth(*spec.acc_events)));
  if (is_wrapped(scenario) && !spec.record_module_names) {
    arguments.emplace_back("record_module_names=False");
  }
  return arguments;
}

}  // namespace

std::string profile_class(const Scenario& scenario) {
  return std::string(profiler_model(scenario).python_class);
}

Arguments profiler_arguments(const Scenario& scenario, const Result& result) {
  Arguments arguments = uses_drop_in(scenario) ? safe_arguments(scenario) : upstream_arguments(scenario);
  arguments.emplace(arguments.begin(), is_wrapped(scenario)
                                           ? "dirpath=folder"
                                           : "activities=[torch.profiler.ProfilerActivity.CPU]");
  add_extra_arguments(scenario, result, arguments);
  return arguments;
}

}  // namespace profsim::repro
