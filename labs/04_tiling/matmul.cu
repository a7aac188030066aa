// Lab 04: tiling. Read docs/labs/04_tiling.md, then run ./workbook check 4.
#include "common.h"

[[maybe_unused]] constexpr int kTile = 32;

// c (m x n) = a (m x k) * b (k x n). One block computes one kTile x kTile tile of c.
__global__ void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // TODO(stage 1, about 15 lines): walk along k, staging one tile of a and of b in shared memory.
}

// a, b and c are device pointers. c holds junk on entry.
void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // TODO(stage 1, about 4 lines): launch enough blocks to cover c, and CHECK the launch.
}
