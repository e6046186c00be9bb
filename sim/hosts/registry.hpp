#pragma once

#include <span>
#include <string_view>

#include "hosts/host.hpp"

namespace profsim {

/// A host, with what follows from its parts.
struct RegisteredHost : Host {
  explicit RegisteredHost(Host host);
  RegisteredHost(const RegisteredHost&) = delete;
  RegisteredHost& operator=(const RegisteredHost&) = delete;

  [[nodiscard]] std::string_view name() const { return model.name; }
  [[nodiscard]] bool reads(std::string_view path) const;

  Scenario blank;   ///< its job with every key left out
  Keys own_keys;    ///< those that not every host has
  Keys all_keys;    ///< in the order in which they are written, but for `host`
  Keys drawn_keys;  ///< those of them that the fuzzer sets
};

std::span<const RegisteredHost> all_hosts();
std::span<const std::string_view> host_names();

/// Null if there is none.
const RegisteredHost* find_host(std::string_view name);
const RegisteredHost& host_of(const Scenario& job);

/// Every host's, in order.
std::span<const Dialect* const> config_dialects();

}  // namespace profsim
