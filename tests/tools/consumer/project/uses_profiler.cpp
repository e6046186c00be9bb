#include <profsim/schedule.hpp>

int main() {
  const profsim::Schedule schedule({.wait = 1, .warmup = 1, .active = 3});
  return schedule.action_at(4) == profsim::Action::record_and_save ? 0 : 1;
}
