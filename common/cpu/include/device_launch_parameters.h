// Stand-in: the built-in variables. The scheduler sets them whenever it switches threads.
#pragma once

#include "vector_types.h"

#ifndef CUCPU_READ_ONLY  // The runtime defines it as nothing.
#define CUCPU_READ_ONLY const
#endif

extern __thread CUCPU_READ_ONLY uint3 threadIdx;
extern __thread CUCPU_READ_ONLY uint3 blockIdx;
extern __thread CUCPU_READ_ONLY dim3 blockDim;
extern __thread CUCPU_READ_ONLY dim3 gridDim;
inline constexpr int warpSize = 32;
