#include "hosts/schedule_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "hosts/registry.hpp"
#include "scenario/codec.hpp"

namespace profsim {
namespace {

/// The keys are read and written together, so one by itself is only checked.
class ScheduleField final : public Field {
 public:
  explicit ScheduleField(const ScheduleKey& row) : row_(row) {}

  void read(const Node& node, std::int64_t least, Scenario& /*job*/) const override {
    as_integer(node, least);
  }
  [[nodiscard]] bool is_default(const Scenario& /*job*/) const override { return true; }
  [[nodiscard]] Node value(const Scenario& /*job*/) const override {
    return Codec<std::optional<std::int64_t>>::write(row_.standard);
  }
  [[nodiscard]] std::string schema(std::int64_t least) const override {
    return Codec<std::int64_t>::schema(least);
  }

 private:
  ScheduleKey row_;
};

const ScheduleKeys* schedule_keys_of(const Scenario& job) {
  const std::optional<ScheduleKeys>& keys = host_of(job).keys.schedule;
  return keys ? &*keys : nullptr;
}

}  // namespace

std::optional<std::int64_t> ScheduleValues::operator[](std::string_view name) const {
  const auto row = std::ranges::find(rows, name, &ScheduleKey::name);
  if (row == rows.end()) throw std::logic_error(fmt::format("no schedule key is named {}", name));
  const Node* node = given(section, name);
  return node != nullptr ? as_integer(*node, row->least) : row->standard;
}

Keys schedule_rows(std::string_view section, const ScheduleKeys& keys) {
  Keys rows;
  for (const ScheduleKey& row : keys.rows) {
    rows.push_back({fmt::format("{}.{}", section, row.name),
                    row.help,
                    {.least = row.least},
                    std::make_shared<ScheduleField>(row)});
  }
  return rows;
}

bool has_schedule_keys(const Scenario& job) { return schedule_keys_of(job) != nullptr; }

ScheduleSpec read_host_schedule(const Node& root, const Scenario& job) {
  const ScheduleKeys& keys = *schedule_keys_of(job);
  const Node* section = root.find(host_name(job));
  ScheduleSpec own = keys.schedule({keys.rows, section != nullptr ? *section : Node()});
  const Node* schedule = root.find_path("profiler.schedule");
  if (schedule == nullptr || (schedule->is_scalar() && folded(schedule->text) == "default")) return own;
  const auto is_given = [schedule](std::string_view form) { return given(*schedule, form) != nullptr; };
  Node merged = std::ranges::any_of(words("actions", "stretches", "not_callable"), is_given)
                    ? Node()
                    : schedule_node(own);
  overlay(merged, *schedule);
  return Codec<ScheduleSpec>::read(merged, 0);
}

std::optional<Node> keys_for_schedule(const Scenario& job) {
  const ScheduleKeys* keys = schedule_keys_of(job);
  if (keys == nullptr) return std::nullopt;
  Node section = Node::map();
  for (const ScheduleKey& row : keys->rows) {
    if (const auto value = row.value_in(job.profiler.schedule)) section.set(row.name, Node::number(*value));
  }
  try {
    if (keys->schedule({keys->rows, section}) == job.profiler.schedule) return section;
  } catch (const BadInput&) {
    // A sum of the schedule's numbers is out of range, so no keys give it.
  }
  return std::nullopt;
}

bool host_can_express(const Scenario& job) {
  const ScheduleKeys* keys = schedule_keys_of(job);
  return keys == nullptr || (keys_for_schedule(job) && keys->missing_from_release(job).empty());
}

bool is_schedule_key(const Scenario& job, std::string_view path) {
  const ScheduleKeys* keys = schedule_keys_of(job);
  return keys != nullptr && std::ranges::any_of(keys->rows, [&](const ScheduleKey& row) {
           return path == fmt::format("{}.{}", host_name(job), row.name);
         });
}

std::string host_key_for(const Scenario& job, std::string_view key) {
  const ScheduleKeys* keys = schedule_keys_of(job);
  if (keys == nullptr || !key.starts_with("profiler.schedule")) return std::string(key);
  std::string_view own = keys->blame.wait;
  if (key.ends_with("warmup")) own = keys->blame.warmup;
  if (key.ends_with("active")) own = keys->blame.active;
  if (key.ends_with("repeat")) own = keys->blame.repeat;
  return fmt::format("{}.{}", host_name(job), own);
}

}  // namespace profsim
