#pragma once

#include "job/python_job.hpp"
#include "result/result.hpp"
#include "sites/site.hpp"

namespace profsim {

/// What is taken for the lengths that the source does not give.
struct Lengths {
  std::int64_t passes = 0;
  std::int64_t rounds = 0;  ///< of a loop around another such loop
  bool validates = true;    ///< a Trainer that is given unseen data may have no validation batches at all
};

/// A site, read and simulated with some lengths.
class Trial {
 public:
  /// Throws BadInput.
  Trial(const SitePlace& place, const SiteLaunch& how, Lengths lengths);

  /// Whether the reader says so of the site.
  [[nodiscard]] bool says(std::string_view fact) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view fact) const;
  /// Whether the answer rests on a length that was assumed.
  [[nodiscard]] bool is_open() const { return has_assumed_data || says("has_open_loop"); }
  [[nodiscard]] bool opens_window() const {
    return result.recorded_batch_count > 0 || result.trace_count > 0;
  }
  /// The earliest recording, whether or not it was saved. Null if there is none.
  [[nodiscard]] const Trace* first_recording() const;

  Job job;
  Node seen;
  Result result;
  Findings findings;
  bool has_assumed_data = false;

 private:
  void assume_data(Lengths lengths);
  [[nodiscard]] bool rests_on_guess(const Finding& finding) const;
};

}  // namespace profsim
