// Stand-in: bfloat16, which is the upper half of a float.
#pragma once

#include "cucpu/small_float.h"

CUCPU_SMALL_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16, cucpu::kBfloatExponentBits)

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
