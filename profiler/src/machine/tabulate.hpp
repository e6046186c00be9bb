#pragma once

#include <boost/mp11.hpp>
#include <boost/mp11/mpl_list.hpp>
#include <boost/msm/back/state_machine.hpp>
#include <boost/msm/front/functor_row.hpp>
#include <boost/msm/front/state_machine_def.hpp>
#include <type_traits>

#include "machine/tables.hpp"

namespace profsim::msm {

template <auto Value>
struct State : boost::msm::front::state<> {
  template <class Event, class Machine>
  void on_entry(const Event& /*event*/, Machine& machine) {
    machine.state = Value;
  }
};

template <auto Value>
struct Event {};

template <Command... Issued>
struct Issue {
  template <class Event, class Machine, class Source, class Target>
  void operator()(const Event& /*event*/, Machine& machine, Source& /*source*/, Target& /*target*/) const {
    (machine.commands.push_back(Issued), ...);
  }
};

template <auto Source, auto On, auto Target, Command... Issued>
using Row = boost::msm::front::Row<State<Source>, Event<On>, State<Target>, Issue<Issued...>>;

template <auto Initial, class... Rows>
struct Definition : boost::msm::front::state_machine_def<Definition<Initial, Rows...>> {
  // With a queue or MSM's own catch, an exception is swallowed or jams the machine.
  using no_message_queue = int;
  using no_exception_thrown = int;
  using initial_state = State<Initial>;
  using transition_table = boost::mp11::mp_list<Rows...>;

  template <class Event, class Machine>
  void no_transition(const Event& /*event*/, Machine& /*machine*/, int /*state*/) {}

  decltype(Initial) state = Initial;
  Commands commands;
};

/// Fills in the rows of `machine`'s state, and of every state that it can reach.
template <class Table, class Machine>
void explore(const Machine& machine, Table& table, std::array<bool, Table::state_count>& seen) {
  if (std::exchange(seen.at(static_cast<std::size_t>(machine.state)), true)) return;
  boost::mp11::mp_for_each<boost::mp11::mp_iota_c<Table::event_count>>([&](auto index) {
    constexpr auto event = static_cast<typename Table::Event>(decltype(index)::value);
    Machine next(machine);  // from const: MSM restarts a copy of a mutable machine
    next.commands = {};
    if (next.process_event(Event<event>{}) != boost::msm::back::HANDLED_TRUE) return;
    table.row(machine.state, event) = typename Table::Row{next.state, next.commands};
    explore(next, table, seen);
  });
}

template <class Table, class Front>
Table tabulate() {
  boost::msm::back::state_machine<Front> machine;
  machine.start();
  Table table;
  std::array<bool, Table::state_count> seen{};
  explore(machine, table, seen);
  return table;
}

}  // namespace profsim::msm
