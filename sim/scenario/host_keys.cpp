#include "scenario/host_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/values.hpp"

namespace profsim {
namespace {

constexpr std::int64_t torchtitan_warmup = 3;
constexpr std::int64_t torchtitan_active = 1;

std::optional<std::int64_t> integer_at(const Node& section, std::string_view key,
                                       std::int64_t least = -limits::number) {
  const Node* node = given(section, key);
  return node != nullptr ? std::optional(as_integer(*node, least)) : std::nullopt;
}

Node keys_of(Host host, const ScheduleSpec& spec) {
  Node keys = Node::map();
  const auto add = [&keys](std::string_view key, std::optional<std::int64_t> value) {
    if (value) keys.set(key, Node::number(*value));
  };
  if (host == Host::torchtitan) {
    add("profile_freq", spec.wait + spec.warmup + spec.active);
    add("profiler_warmup", spec.warmup);
    add("profiler_active", spec.active);
    add("profiler_repeat", spec.repeat);
    add("profiler_skip_first", spec.skip_first);
    add("profiler_skip_first_wait", spec.skip_first_wait);
  } else if (host == Host::torchtune) {
    add("wait_steps", spec.wait);
    add("warmup_steps", spec.warmup);
    add("active_steps", spec.active);
    add("num_cycles", spec.repeat);
  } else {
    add("profile_step_start", spec.wait + spec.warmup);
    add("profile_step_end", spec.wait + spec.warmup + spec.active);
  }
  return keys;
}

}  // namespace

bool has_schedule_keys(Host host) {
  return host == Host::torchtitan || host == Host::torchtune || host == Host::megatron;
}

ScheduleSpec schedule_from_keys(Host host, const Node& section) {
  constexpr auto numbers = ScheduleSpec::Kind::numbers;
  if (host == Host::torchtitan) {
    const std::int64_t warmup = integer_at(section, "profiler_warmup").value_or(torchtitan_warmup);
    const std::int64_t active = integer_at(section, "profiler_active").value_or(torchtitan_active);
    return {numbers,
            integer_at(section, "profile_freq").value_or(10) - warmup - active,
            warmup,
            active,
            integer_at(section, "profiler_repeat"),
            integer_at(section, "profiler_skip_first"),
            integer_at(section, "profiler_skip_first_wait")};
  }
  if (host == Host::torchtune) {
    return {numbers, integer_at(section, "wait_steps").value_or(5),
            integer_at(section, "warmup_steps").value_or(5), integer_at(section, "active_steps").value_or(2),
            integer_at(section, "num_cycles").value_or(1)};
  }
  const std::int64_t start = integer_at(section, "profile_step_start", 0).value_or(10);
  const std::int64_t end = integer_at(section, "profile_step_end").value_or(12);
  return {numbers, std::max<std::int64_t>(start - 1, 0), start > 0 ? 1 : 0, end - start, 1};
}

std::optional<Node> keys_for_schedule(Host host, const ScheduleSpec& schedule) {
  if (!has_schedule_keys(host)) return std::nullopt;
  Node keys = keys_of(host, schedule);
  try {
    if (schedule_from_keys(host, keys) == schedule) return keys;
  } catch (const BadInput&) {
    // A sum of the schedule's numbers is out of range, so no keys give it.
  }
  return std::nullopt;
}

std::optional<std::string> key_missing_from_release(const Scenario& scenario) {
  const ScheduleSpec& spec = scenario.profiler.schedule;
  if (scenario.host != Host::torchtitan || spec.kind != ScheduleSpec::Kind::numbers) return std::nullopt;
  const Behaviour behaviour = behaviour_of(scenario.stack);
  if (!behaviour.torchtitan_sizes_window && spec.warmup != torchtitan_warmup) return "profiler_warmup";
  if (!behaviour.torchtitan_sizes_window && spec.active != torchtitan_active) return "profiler_active";
  if (behaviour.torchtitan_has_repeat) return std::nullopt;
  if (spec.repeat) return "profiler_repeat";
  if (spec.skip_first) return "profiler_skip_first";
  if (spec.skip_first_wait) return "profiler_skip_first_wait";
  return std::nullopt;
}

bool host_can_express(const Scenario& scenario) {
  return !has_schedule_keys(scenario.host) || (keys_for_schedule(scenario.host, scenario.profiler.schedule) &&
                                               !key_missing_from_release(scenario));
}

std::string host_key_for(Host host, std::string_view key) {
  if (!has_schedule_keys(host) || !key.starts_with("profiler.schedule")) return std::string(key);
  const auto pick = [key](std::string_view wait, std::string_view warmup, std::string_view active,
                          std::string_view repeat) {
    return key.ends_with("warmup")   ? warmup
           : key.ends_with("active") ? active
           : key.ends_with("repeat") ? repeat
                                     : wait;
  };
  return fmt::format(
      "{}.{}", name(host),
      host == Host::torchtitan ? pick("profile_freq", "profiler_warmup", "profiler_active", "profile_freq")
      : host == Host::torchtune
          ? pick("wait_steps", "warmup_steps", "active_steps", "num_cycles")
          : pick("profile_step_start", "profile_step_start", "profile_step_end", "profile_step_start"));
}

Version Stack::*release_of(Host host) {
  switch (host) {
    case Host::lightning: return &Stack::lightning;
    case Host::torchtitan: return &Stack::torchtitan;
    case Host::torchtune: return &Stack::torchtune;
    case Host::megatron: return &Stack::megatron;
    case Host::accelerate: return &Stack::accelerate;
    default: return nullptr;
  }
}

}  // namespace profsim
