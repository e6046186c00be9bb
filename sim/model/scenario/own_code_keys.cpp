// The keys of the user's own calls: a loop, or a script.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "scenario/profiler_setup.hpp"
#include "scenario/script_tree.hpp"
#include "scenario/shared_keys.hpp"
#include "scenario/typed_key.hpp"

namespace profsim::shared_keys {
namespace {

constexpr std::array reading_calls{Call::key_averages, Call::export_chrome_trace};

std::int64_t call_weight(Call call) {
  return (call == Call::export_chrome_trace ? 3 : 2) + (call >= Call::phase_train ? staged_weight : 0);
}

std::int64_t script_weight(const Script& script) {
  std::int64_t weight = 0;
  for (const ScriptEntry& entry : script) {
    weight += entry.as<Call>() != nullptr ? call_weight(*entry.as<Call>()) : staged_weight;
    if (const auto* repeat = entry.as<script::Repeat>())
      weight += repeat->count + script_weight(repeat->calls);
    if (const auto* jump = entry.as<script::SetStep>()) weight += jump->step;
  }
  return weight;
}

struct LaterCallsCodec : Codec<std::vector<Call>> {
  static std::vector<Call> draw(Drawing& drawing, const Fuzz& /*fuzz*/) {
    std::vector calls{drawing.pick(reading_calls)};
    while (calls.size() < 3 && drawing.feature()) calls.push_back(drawing.pick(reading_calls));
    return calls;
  }
  static std::int64_t weight(const std::vector<Call>& calls) {
    std::int64_t total = -key_weight;
    for (const Call call : calls) total += call_weight(call);
    return total;
  }
};

/// Neither of the unusual places is harder to follow than the other.
struct StepCallCodec : Codec<StepCall> {
  static std::int64_t weight(StepCall /*call*/) { return 0; }
};

void draw_loop_length(Drawing& drawing) {
  own_loop(drawing.job)->steps = drawing.number(0, drawing.feature(8) ? 60 : 6);
}

/// Rounds of start, batch, step and stop, in which calls go missing, come twice, or come out of place.
void draw_script(Drawing& drawing) {
  Script& calls = *own_script(drawing.job);
  calls.reserve(static_cast<std::size_t>(8 * (drawing.size() + 1)));
  const bool slips = drawing.one_in(2);
  const bool strays = drawing.feature();
  const bool phases =
      drawing.feature() || (profiler_model(drawing.job).counting.follows_phases && drawing.one_in(2));
  const bool faulty = drawing.feature();
  const auto add_one_of = [&](Call first, Call last) {
    calls.emplace_back(static_cast<Call>(drawing.between(static_cast<int>(first), static_cast<int>(last))));
  };
  const auto add = [&](Call call) {
    if (strays && drawing.one_in(6)) add_one_of(Call::start, Call::export_chrome_trace);
    if (phases && drawing.one_in(5)) add_one_of(Call::phase_train, Call::phase_predict);
    if (faulty && drawing.one_in(8)) add_one_of(Call::raise, Call::device_gives_up);
    for (std::int64_t left = slips && drawing.one_in(6) ? 2 * drawing.between(0, 1) : 1; left > 0; --left)
      calls.emplace_back(call);
  };
  for (std::int64_t rounds = drawing.mostly_low(1, 3); rounds > 0; --rounds) {
    add(Call::start);
    for (std::int64_t steps = drawing.number(0, 2); steps > 0; --steps) {
      add(Call::batch);
      add(Call::step);
    }
    add(Call::stop);
    if (drawing.feature()) add(drawing.pick(reading_calls));
  }
}

class ScriptField final : public Field {
 public:
  void read(const Node& node, std::int64_t /*least*/, Scenario& job) const override {
    job.own_code = read_script(node, object_names(job));
  }
  [[nodiscard]] bool is_default(const Scenario& job) const override { return script_of(job).empty(); }
  [[nodiscard]] Node value(const Scenario& job) const override {
    return script_node(script_of(job), object_names(job));
  }
  [[nodiscard]] std::string schema(std::int64_t /*least*/) const override {
    return fmt::format("{{title: list of calls, type: array, items: {{anyOf: [{}, {}, {{type: object}}]}}}}",
                       choice_schema(spellings_of<Call>), choice_schema(spellings_of<script::Word>));
  }
  [[nodiscard]] std::int64_t weight(const Scenario& job) const override {
    return script_weight(script_of(job));
  }
  void simplify(const Scenario& job, const Offer& offer) const override {
    for (const Script& shorter : shorter_lists(script_of(job), 0))
      offer([&](Scenario& changed) { changed.own_code = shorter; });
  }
};

/// Each has the keys of `profiler`.
struct ProfilersCodec : PlainCodec<std::vector<NamedProfiler>> {
  static std::vector<NamedProfiler> read(const Node& node, std::int64_t /*least*/) {
    constexpr std::size_t profiler_limit = 1000;
    if (!node.is_map())
      reject(node, "a map from names to profilers, such as {detail: {handler: tensorboard}}");
    if (node.items.size() > profiler_limit)
      reject(node, fmt::format("within the limit of {} profilers", profiler_limit));
    std::vector<std::string_view> known;
    for (const Key& key : profiler()) known.push_back(key.name());
    std::vector<NamedProfiler> profilers;
    for (const Node& item : node.items) {
      const auto is_in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
      if (item.key.empty() || !std::ranges::all_of(item.key, is_in_word) || item.key == "profiler") {
        throw BadInput(item.key_position,
                       "a profiler's name is made of letters, digits and _, and is not 'profiler'");
      }
      require_keys(item, known);
      Node root = Node::map();
      root.set("profiler", item);
      Scenario job;
      for (const Key& key : profiler()) key.read(root, job);
      profilers.push_back({item.key, std::move(job.profiler)});
    }
    return profilers;
  }
  static Node write(const std::vector<NamedProfiler>& profilers) {
    Node map = Node::map();
    for (const NamedProfiler& each : profilers) {
      const Scenario job{.profiler = each.spec};
      Node root = Node::map();
      root.set("profiler", Node::map());
      for (const Key& key : profiler()) key.write(job, root);
      map.set(each.name, std::move(root.items.front()));
    }
    return map;
  }
  static std::string schema(std::int64_t /*least*/) {
    return "{type: object, additionalProperties: {$ref: '#/properties/profiler'}}";
  }
};

}  // namespace

Keys loop() {
  return {
      key<&LoopSpec::steps>("loop.steps", "The training batches that this process runs in each epoch.",
                            {.least = 0,
                             .absent_means = "unknown",
                             .fuzz = {.odds = Odds::always, .least = 0, .draw = draw_loop_length}}),
      key<&LoopSpec::step_call, StepCallCodec>("loop.step_call",
                                               "Whether `step()` comes after the batch, before it, or never.",
                                               {.reset_by_name = true, .fuzz = {.odds = Odds::often}}),
      key<&LoopSpec::step_every>(
          "loop.step_every",
          "The batches between two calls of `step()`, counted from the start of each epoch.",
          {.least = 1, .fuzz = {.odds = Odds::often, .most = 4}}),
      key<&LoopSpec::resume_step>("loop.resume_step",
                                  "What the loop assigns to `step_num` after the start, and counts its "
                                  "optimizer steps on from. A `resume_step` at the top takes its place.",
                                  {.least = 0, .fuzz = {.odds = Odds::often, .per_size = 5}}),
      key<&LoopSpec::then, LaterCallsCodec>("loop.then", "The calls made after the `with` block.",
                                            {.fuzz = {.odds = Odds::often}}),
      key<&LoopSpec::epochs>("loop.epochs", "The epochs, all inside the one `with` block.",
                             {.least = 1, .fuzz = {.odds = Odds::seldom, .most = 3}}),
      key<&LoopSpec::accumulation>(
          "loop.accumulation", "The batches in an optimizer step. Those left over in an epoch get no update.",
          {.least = 1, .fuzz = {.odds = Odds::seldom, .most = 4}}),
      key<&LoopSpec::val_steps>(
          "loop.val_steps",
          "The batches in a pass of validation, which follows each epoch unless `validate_every` is given.",
          {.least = 0, .fuzz = {.odds = Odds::seldom, .per_size = 1}}),
      key<&LoopSpec::val_step_call>("loop.val_step_call", "`step()` follows each validation batch too.",
                                    {.fuzz = {.odds = Odds::often}}),
      resume_step(),
      validate_every().drawn({.odds = Odds::seldom, .per_size = 1}),
      stop_at(),
  };
}

Keys script() {
  return {
      key<&Scenario::profilers, ProfilersCodec>(
          "profilers", "More profiler objects, by name, each with the keys of `profiler`."),
      {"script",
       "The calls, in order. Required.",
       {.always_written = true, .fuzz = {.odds = Odds::always, .draw = draw_script}},
       std::make_shared<ScriptField>()},
  };
}

}  // namespace profsim::shared_keys
