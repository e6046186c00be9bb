#include "profsim/gtest.hpp"

PROFSIM_SCENARIO_TESTS(Scenarios, PROFSIM_SOURCE_DIR "/scenarios");
