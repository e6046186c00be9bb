#pragma once

#include <cupti_activity.h>

#include "recorder/recording.hpp"

namespace profsim::recorder {

/// The share of a multiprocessor's threads that a kernel can keep busy, in percent, or -1 if the toolkit's
/// calculator does not know the GPU.
std::int8_t estimate_occupancy(const GpuProperties& gpu, const CUpti_ActivityKernel9& kernel);

}  // namespace profsim::recorder
