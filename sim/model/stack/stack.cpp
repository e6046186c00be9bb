#include "stack/stack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace profsim {
namespace {

constexpr Version always{0, 0};
constexpr Version never{1000, 0};

struct TorchArgument {
  std::string_view name;
  Version since;
  Version until = never;
};

// clang-format off
constexpr std::array torch_arguments{
  TorchArgument{"activities",                always},
  TorchArgument{"record_shapes",             always},
  TorchArgument{"profile_memory",            always},
  TorchArgument{"with_stack",                always},
  TorchArgument{"with_flops",                always},
  TorchArgument{"use_cuda",                  always, {2, 14}},
  TorchArgument{"with_modules",              {1, 10}},
  TorchArgument{"experimental_config",       {1, 12}},
  TorchArgument{"execution_trace_observer",  {2, 3}},
  TorchArgument{"custom_trace_id_callback",  {2, 6}},
  TorchArgument{"post_processing_timeout_s", {2, 11}},
};
// clang-format on

}  // namespace

bool torch_accepts(const Stack& stack, std::string_view argument) {
  const auto* found = std::ranges::find(torch_arguments, argument, &TorchArgument::name);
  return found != torch_arguments.end() && stack.torch.is_between(found->since, found->until);
}

std::string version_caveat(std::string_view package, const Version& version,
                           std::span<const Version> measured) {
  if (std::ranges::find(measured, version) != measured.end()) return "";
  const auto distance = [&version](const Version& other) {
    const auto rank = [](const Version& of) { return of.major * 14.0 + of.minor + of.patch / 100.0; };
    return std::abs(rank(version) - rank(other));
  };
  return fmt::format(
      "{} {} was not measured: this is predicted from the nearest release that was, {}, and the "
      "changes known between them",
      package, version.text(), std::ranges::min_element(measured, {}, distance)->text());
}

}  // namespace profsim
