// Stand-in: many programs include the driver API's header but use only the runtime API.
#pragma once

#include "cuda_runtime.h"

#define CUDA_VERSION 13000
