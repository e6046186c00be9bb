// Why the fuzzer draws its own cases: what one costs, beside RapidCheck drawing a case's worth of numbers.
#include <benchmark/benchmark.h>
#include <rapidcheck.h>

#include "search/counterexamples/subject.hpp"
#include "search/fuzz/any_job.hpp"

namespace profsim {
namespace {

void draw_case(benchmark::State& state) {
  const AnyJob cases(PolicyKind::safe);
  Scenario scenario;
  std::uint64_t index = 0;
  for ([[maybe_unused]] auto turn : state) {
    cases.draw(Generator(1, index++), scenario);
    if (state.range(0) == 1) benchmark::DoNotOptimize(Subject{}.checker(scenario).is_conclusive());
  }
}
BENCHMARK(draw_case)->ArgName("and_check_it")->Arg(0)->Arg(1);

void draw_30_numbers_with_rapidcheck(benchmark::State& state) {
  const rc::Gen<int> numbers = rc::gen::exec([] {
    int sum = 0;
    for (int count = 0; count < 30; ++count) sum += *rc::gen::inRange(0, 10);
    return sum;
  });
  rc::Random random(1);
  for ([[maybe_unused]] auto turn : state)
    benchmark::DoNotOptimize(numbers(random.split(), rc::kNominalSize).value());
}
BENCHMARK(draw_30_numbers_with_rapidcheck);

}  // namespace
}  // namespace profsim
