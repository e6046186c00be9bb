#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace profsim {

struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  /// A project's main branch, which is spelled "main" and is later than every release.
  static constexpr Version unreleased() { return {999}; }

  /// Takes "2.10", "v2.5.1", "2.8.0+cu128", "2.10.0a0" or "2.5.0.post0".
  static std::optional<Version> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  /// From `since` on, and before `until`.
  [[nodiscard]] bool is_between(const Version& since, const Version& until) const;
  /// Inlined, since each simulation fills a table from some thirty comparisons with constants.
  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm in clang-tidy 14
  [[gnu::always_inline]] auto operator<=>(const Version&) const = default;
};

inline bool Version::is_between(const Version& since, const Version& until) const {
  return *this >= since && *this < until;
}

}  // namespace profsim
