// Lab 04: tiling. Read docs/labs/04_tiling.md, then run ./workbook check 4.
#include "common.h"

[[maybe_unused]] constexpr int kTile = 8;

// c (m x n) = a (m x k) * b (k x n). One block computes one kTile x kTile tile of c.
__global__ void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty;
  const int col = blockIdx.x * kTile + tx;

  float sum = 0.0f;
  for (int k0 = 0; k0 + kTile <= k; k0 += kTile) {
    // Past an edge, load zero: it adds nothing, and the thread still reaches both barriers.
    a_tile[ty][tx] = (row < m && k0 + tx < k) ? a[row * k + k0 + tx] : 0.0f;
    b_tile[ty][tx] = (k0 + ty < k && col < n) ? b[(k0 + ty) * n + col] : 0.0f;
    __syncthreads();  // Both tiles are complete before anyone reads them.

    for (int i = 0; i < kTile; ++i) sum += a_tile[ty][i] * b_tile[i][tx];
    __syncthreads();  // Everyone has finished reading before the next step overwrites them.
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// a, b and c are device pointers. c holds junk on entry.
void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 block(kTile, kTile);
  const dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  tiled_matmul<<<grid, block>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
