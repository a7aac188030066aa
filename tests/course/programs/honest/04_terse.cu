#include "common.h"

constexpr int kTile = 32;

__global__ void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float sa[kTile][kTile], sb[kTile][kTile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty, col = blockIdx.x * kTile + tx;
  float acc = 0.0f;
  for (int k0 = 0; k0 < k; k0 += kTile) {
    sa[ty][tx] = (row < m && k0 + tx < k) ? a[row * k + k0 + tx] : 0.0f;
    sb[ty][tx] = (k0 + ty < k && col < n) ? b[(k0 + ty) * n + col] : 0.0f;
    __syncthreads();
#pragma unroll
    for (int j = 0; j < kTile; ++j) acc += sa[ty][j] * sb[j][tx];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = acc;
}

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  dim3 threads(kTile, kTile);
  dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  tiled_matmul<<<blocks, threads>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
