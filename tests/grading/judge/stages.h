// Runs a lab's doctest cases stage by stage.
#pragma once

#include "options.h"
#include "verdict.h"

namespace grading {

Verdict run_stages(const Options& options);

}  // namespace grading
