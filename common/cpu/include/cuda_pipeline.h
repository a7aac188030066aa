// Stand-in: only the primitives.
#pragma once

#include "cuda_pipeline_primitives.h"
