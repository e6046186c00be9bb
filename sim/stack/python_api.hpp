#pragma once

#include "stack/stack.hpp"

namespace profsim {

/// How a release spells things. This matters to a script that calls it, and never to a prediction.
struct PythonApi {
  bool has_recorder_methods;     ///< `prepare_trace`, `start_trace` and `stop_trace` on a profile
  bool has_scheduled_wrapper;    ///< a `PyTorchProfiler` that takes a schedule, and `Trainer.validate`
  bool has_enable_options;       ///< `enable_progress_bar` and its like, and `fit(ckpt_path=...)`
  bool has_profilers_module;     ///< `profilers`, which was `profiler`
  bool has_lightning_package;    ///< `lightning.pytorch`, beside `pytorch_lightning`
  bool runs_scheduled_profiler;  ///< new enough for `profsim.lightning`
};

inline PythonApi python_api_of(const Stack& stack) {
  return {.has_recorder_methods = stack.torch >= Version{1, 11},
          .has_scheduled_wrapper = stack.lightning >= Version{1, 3},
          .has_enable_options = stack.lightning >= Version{1, 5},
          .has_profilers_module = stack.lightning >= Version{1, 7},
          .has_lightning_package = stack.lightning >= Version{2, 0},
          .runs_scheduled_profiler = stack.torch >= Version{2, 1} && stack.lightning >= Version{2, 1}};
}

}  // namespace profsim
