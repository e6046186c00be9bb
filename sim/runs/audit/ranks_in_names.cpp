#include "audit/ranks_in_names.hpp"

#include <algorithm>
#include <set>

#include "document/numbers.hpp"
#include "document/spelling.hpp"
#include "readers/names.hpp"

namespace profsim {
namespace {

struct NamedRank {
  std::string prefix;  ///< all of the name before "rank"
  std::int64_t number = 0;
};

std::vector<NamedRank> ranks_named_in(const TraceFacts& trace) {
  const std::string name = folded(trace.path.filename().string());
  std::vector<NamedRank> found;
  for (std::size_t at = 0; (at = name.find("rank", at)) != std::string::npos; ++at) {
    std::string_view rest = std::string_view(name).substr(at + 4);
    rest.remove_prefix(rest.starts_with('_') ? 1 : 0);
    const std::optional<std::int64_t> number = take_digits(rest);
    const bool is_own_word = at == 0 || name[at - 1] < 'a' || name[at - 1] > 'z';
    if (is_own_word && number && *number < 1'000'000 && !rest.starts_with("_lora"))
      found.push_back({name.substr(0, at), *number});
  }
  return found;
}

/// Nothing, or a word that trainers put there, as in "trace_rank3" and "ep0-ba5-rank3".
bool leads_to_process_rank(std::string_view prefix) {
  prefix = prefix.substr(0, prefix.find_last_not_of("0123456789_.") + 1);
  const std::string_view word = prefix.substr(prefix.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1);
  return prefix.empty() ||
         is_among(word, words("trace", "profile", "profiler", "prof", "global", "local", "worker", "process",
                              "node", "step", "iter", "iteration", "epoch", "ep", "ba", "dp", "tp", "pp"));
}

}  // namespace

void take_ranks_from_names(std::vector<TraceFacts>& traces) {
  // Only processes are counted from 0, so a rank 0 vouches for the names that begin as it does.
  std::set<std::string> vouched;
  for (const TraceFacts& trace : traces) {
    for (const NamedRank& rank : ranks_named_in(trace)) {
      if (rank.number == 0) vouched.insert(rank.prefix);
    }
  }
  for (TraceFacts& trace : traces) {
    if (trace.rank) continue;
    for (const NamedRank& rank : ranks_named_in(trace)) {
      if (vouched.contains(rank.prefix) || leads_to_process_rank(rank.prefix)) trace.rank = rank.number;
    }
  }
}

}  // namespace profsim
