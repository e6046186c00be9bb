#pragma once

#include <string>
#include "findings/diagnosis.hpp"

// Phrases that several rules use.
namespace profsim {

/// "after train:4", or "before the first batch".
std::string describe(const Moment& moment);

/// "3 traces", or "endless traces" where a job keeps adding to them.
std::string counted(const Tally& tally, std::string_view noun);
std::string counted_traces(const Result& result);

/// "a trace (train:2-3)", or "4 traces (the first: train:2-3)".
std::string naming(const Tally& tally, std::string_view noun);

/// Says that the traces hold "fewer" or "more" batches than a window should, and why.
std::string size_message(const Diagnosis& job, const Tally& traces, std::string_view comparison,
                         std::string_view why);

}  // namespace profsim
