// Stand-in: half precision.
#pragma once

#include "cucpu/small_float.h"

CUCPU_SMALL_FLOAT(__half, __half2, half, cucpu::kHalfExponentBits)

using half = __half;
using half2 = __half2;

inline __half2 __h2div(const __half2& a, const __half2& b) { return a / b; }
