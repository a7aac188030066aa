// Lab 99. Read docs/labs/99_new_lab.md, then run ./workbook check 99.
#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int kThreads = 256;

// Each row of out is that row of a, from right to left. One block takes one row.
__global__ void mirror_rows(Matrix a, Matrix out) {
  // TODO(stage 1, about 4 lines): share out the row among the block's threads.
}

// a and out are on the device, and have the same sizes. out holds junk on entry.
void mirror(Matrix a, Matrix out) {
  // TODO(stage 1, about 2 lines): launch the kernel, and CHECK the launch.
}
