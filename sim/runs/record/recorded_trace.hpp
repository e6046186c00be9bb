#pragma once

#include <string>
#include <vector>

#include "recorder/recording.hpp"
#include "result/result.hpp"
#include "workload/network/network.hpp"

namespace profsim {

/// What a trace holds, going by its kernels alone.
struct RecordedTrace {
  std::string path;
  BatchList batches;           ///< whose forward kernels are in it
  BatchList backward_batches;  ///< whose backward kernels are
  std::vector<std::int64_t> steps;
  std::int64_t kernel_count = 0;
  bool partial = false;
  std::uint64_t missing_record_count = 0;  ///< dropped or incomplete
  std::vector<std::string> faults;  ///< a pass with too many or too few kernels, or a kernel of no batch
};

/// The name of the range that `record` puts around a pass, such as "train:3 forward".
std::string pass_range_name(BatchId batch, workload::Pass pass);

/// Follows each kernel of a settled recording to the pass that launched it.
RecordedTrace read_kernels(const recorder::Recording& recording);

/// How the traces differ from the prediction, a line each.
std::vector<std::string> differences(const std::vector<RecordedTrace>& traces, const Result& predicted);

}  // namespace profsim
